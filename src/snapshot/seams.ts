import { closest, type PageNode } from '../model/page.ts';
import { isBlock, isEditable } from './roles.ts';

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

/** The text under a node, as `read` gives it for each piece, with a break round each block. */
export function gather(node: PageNode, read: (node: PageNode) => string | undefined): string {
  const pieces: string[] = [];
  let last: PageNode | undefined;
  let breaks = false;
  const add = (piece: string, from: PageNode) => {
    if (piece === '') return;
    const isOpen = pieces.length > 0 && !pieces.at(-1)!.endsWith('\n');
    pieces.push(isOpen ? (breaks ? '\n' : seam(last, from)) + piece : piece);
    [last, breaks] = [from, false];
  };
  const visit = (child: PageNode) => {
    if (child.tag === 'br') return add('\n', child);
    const piece = read(child);
    if (piece === '') return;
    const [start, broke, isApart] = [pieces.length, breaks, isBlock(child)];
    breaks ||= isApart;
    add(piece ?? child.text, child);
    if (piece === undefined) child.children.forEach(visit);
    if (pieces.length === start) return void (breaks = broke);
    if (isSpaced(child) && !closest(child.parent, isEditable)) {
      pieces[start] = ` ${pieces[start]}`;
      pieces.push(' ');
    }
    breaks ||= isApart;
    if (!isStruck(child)) return;
    pieces[start] = pieces[start]!.replace(/^\s*/, `$&${STRUCK}`);
    pieces.push(STRUCK);
  };
  node.children.forEach(visit);
  return pieces.join('');
}
