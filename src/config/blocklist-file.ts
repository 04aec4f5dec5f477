import type { Blocklist } from '../policy/blocklist.ts';
import { parseBlocklist } from '../policy/parse-blocklist.ts';
import { readTextFile } from './text-file.ts';
import { refuse } from './values.ts';

const formats = 'Give a text file of domains, hosts lines, ||domain^ rules or URLs, one a line.';

interface BlocklistFile {
  list: Blocklist;
  isEmpty: boolean;
  /** What the operator should know of the lines that were left out. */
  notes: string[];
}

/** Refuses a file that is not a list. No message quotes a line, since a stranger wrote it. */
export function readBlocklistFile(file: string): BlocklistFile {
  // One stray byte in a feed must not cost all its other lines.
  const text = readTextFile(file, { maxMb: 128, fatal: false });
  if (text.includes('\0')) refuse(`${file} is not UTF-8 text.`, `Unpack or convert it. ${formats}`);
  if (text.trimStart().startsWith('<')) refuse(`${file} is a web page, not a list.`, formats);

  const { list, tally } = parseBlocklist(`blocklist ${file}`, text);
  const { entry, skipped, suffix, unreadable } = tally;
  if (unreadable.count > entry.count + skipped.count + suffix.count) {
    refuse(`${file} is mostly not a list, starting at line ${unreadable.first}.`, formats);
  }
  const notes = [];
  if (unreadable.count > 0) notes.push(`${file}: cannot read ${lines(unreadable)}.`);
  if (suffix.count > 0) {
    notes.push(
      `${file}: left out the public suffix on ${lines(suffix)}. To refuse one, use a block rule such as *.zip.`,
    );
  }
  return { list, isEmpty: entry.count === 0, notes };
}

function lines({ count, first }: { count: number; first: number }): string {
  return count === 1 ? `line ${first}` : `line ${first} and ${count - 1} more`;
}
