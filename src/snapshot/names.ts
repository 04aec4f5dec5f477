import { oneLine, shorten } from '../guards/text.ts';
import { descendants, type PageNode } from '../model/page.ts';
import { inputType, isBlock, isNativeField } from './roles.ts';
import type { Scene } from './scene.ts';

// A label that nobody sees has no business being long.
const MAX_UNSEEN_NAME = 150;
const NESTED_GROUPS = /^(?:group|menu|tree|listbox)$/;
const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|icon|octicon|glyphicon|lucide|codicon)-(?!solid|regular|fw|lg|sm)([a-z-]{2,24})(?:\s|$)/;
const DEFAULT_CAPTIONS = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
  ['file', 'Choose file'],
]);

const WORDS = /[\p{L}\p{N}]/u;

type Skip = (node: PageNode) => boolean;

/** The text under a node, as `read` gives it for each piece, with a break round each block. */
function gather(node: PageNode, read: (node: PageNode) => string | undefined): string {
  let text = '';
  for (const child of node.children) {
    const piece = read(child) ?? child.text + gather(child, read);
    const breaks = isBlock(child) && piece !== '';
    if (child.tag === 'br') text += '\n';
    else if (!breaks) text += piece;
    else text += `${text === '' || text.endsWith('\n') ? '' : '\n'}${piece.replace(/\n?$/, '\n')}`;
  }
  return text;
}

/** The text that a person sees in a node, with its line breaks. */
export function seenText(scene: Scene, node: PageNode, skip: Skip = () => false): string {
  const waits = scene.sight(node) === 'waiting';
  const shows = (piece: PageNode) =>
    scene.sight(piece) === 'seen' || (waits && scene.sight(piece) === 'waiting');
  if (node.tag === '#text') return shows(node) ? node.text : '';
  return gather(node, (child) => {
    if (isNativeField(child) || child.tag === '::marker' || skip(child)) return '';
    return child.text && !shows(child) ? '' : undefined;
  });
}

/** What a screen reader would read in a node, whether or not it is drawn. */
function spokenText(scene: Scene, node: PageNode, skip: Skip): string {
  const isDrawn = scene.sight(node) !== 'absent';
  const text = gather(node, (child) => {
    const { tag, attributes } = child;
    if (isNativeField(child) || /^(?:style|script|noscript|desc)$/.test(tag) || skip(child))
      return '';
    if (tag === 'title') return ` ${child.children[0]?.text ?? ''} `;
    const isAbsent = isDrawn && scene.sight(child) === 'absent';
    if (isAbsent && child.children.length === 0) return '';
    const label = attributes.get('aria-label') || attributes.get('alt');
    return label && !isAbsent ? ` ${label} ` : undefined;
  });
  return shorten(oneLine(text), MAX_UNSEEN_NAME);
}

/** The words that a person sees, without arrows and ticks; or failing that, what stands in for them. */
function contentName(scene: Scene, node: PageNode, skip: Skip): string {
  const isOrnament = (child: PageNode) =>
    (child.tag.startsWith('::') || child.attributes.get('aria-hidden') === 'true') &&
    !WORDS.test(child.text + seenText(scene, child));
  const seen = oneLine(seenText(scene, node, (child) => skip(child) || isOrnament(child)));
  if (WORDS.test(seen)) return seen;
  const spoken = spokenText(scene, node, skip);
  return WORDS.test(spoken)
    ? spoken
    : stated(node, 'title') || seen || oneLine(seenText(scene, node, skip));
}

/** The name that the page gives a node from outside its content. */
export function labelOf(scene: Scene, node: PageNode): string {
  const { attributes } = node;
  const textOf = (source: PageNode | undefined) =>
    source
      ? contentName(scene, source, (child) => child === node) || stated(source, 'aria-label')
      : '';
  const ids = attributes.get('aria-labelledby')?.split(/\s+/, 8) ?? [];
  return (
    oneLine(ids.map((id) => textOf(scene.byId(node, id))).join(' ')) ||
    stated(node, 'aria-label') ||
    oneLine(scene.labelsOf(node).map(textOf).join(' ')) ||
    stated(node, 'alt')
  );
}

export interface Naming {
  name: string;
  /** Visible text of the control that its name leaves out. */
  caption?: string;
}

/** `isControl` marks nested controls, which have names of their own. */
export function nameControl(
  scene: Scene,
  node: PageNode,
  hasValue: boolean,
  isControl: Skip,
): Naming {
  const label = labelOf(scene, node);
  const skip: Skip = (child) => isControl(child) || NESTED_GROUPS.test(scene.role(child));
  if (hasValue) return { name: label || looseLabel(scene, node) || fallbackName(node) };
  if (node.tag === 'input') {
    const type = inputType(node);
    const face = scene.role(node) === 'button' ? stated(node, 'value') : '';
    return { name: label || face || DEFAULT_CAPTIONS.get(type) || fallbackName(node) };
  }
  if (!label) return { name: contentName(scene, node, skip) || fallbackName(node) };
  const seen = oneLine(seenText(scene, node, skip));
  const isCovered = letters(label).includes(letters(seen));
  return { name: label, caption: isCovered ? undefined : seen };
}

/** A label that stands just before a field, or before its wrapper, without being tied to it. */
function looseLabel(scene: Scene, node: PageNode): string {
  for (let [at, level] = [node, 0]; at.parent && level < 3; [at, level] = [at.parent, level + 1]) {
    const siblings = at.parent.children;
    const label =
      siblings.length < 12 &&
      siblings.findLast(({ index, tag }) => index < at.index && tag !== '#text');
    if (!label || label.tag !== 'label') continue;
    const isTaken = scene.fieldOf(label)?.layout !== undefined;
    return isTaken ? '' : contentName(scene, label, () => false);
  }
  return '';
}

function letters(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

function stated({ attributes }: PageNode, name: string): string {
  const value = attributes.get(name);
  return value ? shorten(oneLine(value), MAX_UNSEEN_NAME) : '';
}

/** A nameless field or icon is told apart by the best hint that it has. */
function fallbackName(node: PageNode): string {
  const hint = ['title', 'placeholder', 'aria-placeholder'].map((name) => stated(node, name));
  if (isNativeField(node))
    hint.push(inputType(node) === 'radio' ? stated(node, 'value') : stated(node, 'name'));
  const found = hint.find(Boolean);
  if (found) return found;
  for (const part of [node, ...descendants(node).slice(0, 4)]) {
    const icon = stated(part, 'title') || ICON_CLASS.exec(part.attributes.get('class') ?? '')?.[1];
    if (icon) return icon;
  }
  return '';
}

export function optionLabel(option: PageNode): string {
  const text = descendants(option).map((node) => node.text);
  return oneLine(option.attributes.get('label') || text.join(''));
}

/** The options of a `select` that its list shows. */
export function optionsOf(select: PageNode): PageNode[] {
  return descendants(select).filter((node) => node.tag === 'option');
}
