import { diffArrays } from 'diff';
import { shorten } from '../guards/text.ts';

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
      const replaced = previous?.removed ? previous.value.length : 0;
      value.forEach((line, index) => lines.push(`${index < replaced ? '~' : '+'} ${line}`));
      if (replaced > value.length) lines.push(...removals(unmatched(previous!.value, value)));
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

/** Of lines that fewer lines replaced, those whose text is not simply back with new refs. */
function unmatched(old: readonly string[], fresh: readonly string[]): string[] {
  const bare = (line: string) => line.replace(/\[e\d+\]/g, '');
  const back = new Set(fresh.map(bare));
  return old.filter((line) => !back.has(bare(line))).slice(0, old.length - fresh.length);
}

function removals(lines: readonly string[]): string[] {
  const listed = lines.length > MAX_REMOVED ? lines.slice(0, 3) : lines;
  const shown = listed.map((line) => `- ${shorten(line.replace(/ \[e\d+\]/g, ''), 100)}`);
  return listed === lines
    ? shown
    : [...shown, `- (and ${lines.length - listed.length} more lines)`];
}
