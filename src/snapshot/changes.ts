import { diffArrays } from 'diff';
import { shorten } from '../guards/text.ts';
import { append } from './scene.ts';

// Past this many edits the page itself is the better answer, and the search stays linear.
const MAX_EDITS = 600;
const MAX_REMOVED = 6;

/**
 * What changed, as lines marked `+` (new), `~` (changed to this) and `-` (gone). Undefined when
 * so much changed that the whole page is as short.
 */
export function changes(before: readonly string[], after: readonly string[]): string[] | undefined {
  const hunks = diffArrays([...before], [...after], { maxEditLength: MAX_EDITS });
  if (!hunks) return undefined;
  const lines: string[] = [];
  let kept = 0;
  for (const [position, { added, removed, value }] of hunks.entries()) {
    const [previous, next] = [hunks[position - 1], hunks[position + 1]];
    if (added) {
      for (const line of replacement(previous?.removed ? previous.value : [], value))
        lines.push(line);
    } else if (removed) {
      if (!next?.added) lines.push(...removals(value));
    } else {
      kept += value.length;
    }
  }
  return lines.length > 0 && kept < after.length / 4 + Number(after.length === 0)
    ? undefined
    : lines;
}

/** A line is the new form of an old one with the same ref or words, or else of the only one in its place. */
function replacement(old: readonly string[], fresh: readonly string[]): string[] {
  const unpairedOld = new Set(old);
  const byKey = new Map<string, string[]>();
  for (const line of old) for (const key of keysOf(line)) append(byKey, key, line);
  const isPaired = fresh.map((line) =>
    keysOf(line).some((key) => byKey.get(key)?.some((partner) => unpairedOld.delete(partner))),
  );
  const isOneForOne = unpairedOld.size === isPaired.filter((paired) => !paired).length;
  const marked = fresh.map((line, at) => `${isPaired[at] || isOneForOne ? '~' : '+'} ${line}`);
  return isOneForOne ? marked : [...marked, ...removals([...unpairedOld])];
}

/** Its first ref; its words; and, without a ref, its words whatever their numbers. */
function keysOf(line: string): string[] {
  const ref = /\[e\d+\]/.exec(line)?.[0];
  return ref ? [ref, line.replace(/\[e\d+\]/g, '')] : [line.replace(/\d+/g, '0')];
}

function removals(lines: readonly string[]): string[] {
  const listed = lines.length > MAX_REMOVED ? lines.slice(0, 3) : lines;
  const shown = listed.map((line) => `- ${shorten(line.replace(/ \[e\d+\]/g, ''), 100)}`);
  return listed === lines
    ? shown
    : [...shown, `- (and ${lines.length - listed.length} more lines)`];
}
