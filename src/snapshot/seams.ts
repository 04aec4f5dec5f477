import { closest, type PageNode } from '../model/page.ts';
import { isEditable } from './roles.ts';

const WORD_END = /[\p{Ll}\p{Lu}\p{N}]/u;
const STRUCK_TAGS = new Set(['del', 's', 'strike']);
// Less than this is kerning, or the padding of a highlight.
const MIN_GAP = 4;

export const STRUCK = '~~';

/** An old price or a withdrawn sentence must not read as a current one. */
export function isStruck({ tag, parent }: PageNode): boolean {
  return (
    STRUCK_TAGS.has(tag) && !closest(parent, (at) => STRUCK_TAGS.has(at.tag) || isEditable(at))
  );
}

/** What stands for the way that two texts are set apart, where the page has no space between them. */
export function seam(before: PageNode | undefined, after: PageNode): string {
  const [left, right] = [before?.layout, after.layout];
  if (!before || !left || !right) return '';
  const isRaised = after.parent!.tag === 'sup' && before.parent !== after.parent;
  if (!isRaised && right.x - left.x - left.width < MIN_GAP) return '';
  const ends = (before.text.at(-1) ?? ' ') + (after.text[0] ?? ' ');
  if (isRaised) return /^\d[\d−-]/.test(ends) ? '^' : '';
  return WORD_END.test(ends[0]!) && WORD_END.test(ends[1]!) ? ' ' : '';
}

/** An inline box stands apart from its neighbours, unless it is one letter of an animated word. */
export function isSpaced({ layout, tag, children }: PageNode): boolean {
  if (tag === '#text' || !layout?.style.display.startsWith('inline-')) return false;
  const letter = children.length === 1 ? children[0]!.text : '';
  return letter.length !== 1 || !/\p{L}/u.test(letter);
}
