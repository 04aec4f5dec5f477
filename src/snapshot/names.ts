import { oneLine, shorten } from '../guards/text.ts';
import { contains, descendants, type PageNode } from '../model/page.ts';
import { inputType, isNativeField } from './roles.ts';
import type { Scene } from './scene.ts';
import { gather } from './seams.ts';

// A label that nobody sees has no business being long.
const MAX_UNSEEN_NAME = 150;
// The rest of a longer label is given as text.
const MAX_LABEL = 500;
const NESTED_GROUPS = /^(?:group|menu|tree|listbox)$/;
const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|icon|octicon|glyphicon|lucide|codicon)-(?!solid|regular|fw|lg|sm)([a-z-]{2,24})(?:\s|$)/;
const SPRITE = /#(?:icon-)?([a-z][a-z_-]{1,23})$/i;
const DEFAULT_CAPTIONS = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
  ['file', 'Choose file'],
]);

const WORDS = /[\p{L}\p{N}]/u;

type Skip = (node: PageNode) => boolean;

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
  const ids = node.attributes.get('aria-labelledby')?.split(/\s+/, 8);
  const from = (sources: readonly PageNode[]) =>
    oneLine(
      sources
        .slice(0, 8)
        .map((source) => labelText(scene, source, node))
        .join(' '),
    );
  const labels = scene.labelsOf(node);
  return (
    (ids && from(ids.flatMap((id) => scene.byId(node, id) ?? []))) ||
    stated(node, 'aria-label') ||
    (labels.length > 0 && from(labels)) ||
    stated(node, 'alt')
  );
}

function labelText(scene: Scene, source: PageNode, named: PageNode): string {
  // A label leaves out the control that it holds, and native fields are always left out.
  const isShared = isNativeField(named) || !contains(source, named);
  const known = isShared ? scene.labelTexts.get(source) : undefined;
  if (known !== undefined) return known;
  const own = contentName(scene, source, (child) => child === named);
  const text = shorten(own || stated(source, 'aria-label'), MAX_LABEL);
  if (isShared) scene.labelTexts.set(source, text);
  return text;
}

/** Whether a name has all the words of a text, so that the text need not be given too. */
export function covers(name: string, text: string): boolean {
  if (name === text) return true;
  // One or two signs are an icon. More are a message, such as a row of stars.
  return WORDS.test(text) ? letters(name).includes(letters(text)) : text.length < 3;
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
    const name = label || face || DEFAULT_CAPTIONS.get(type) || fallbackName(node);
    return { name, caption: covers(name, face) || !scene.showsValue(node) ? undefined : face };
  }
  if (!label) {
    // A tab round a link, or a link round a button, has no words but those of the inner control.
    const inner = node.children.length < 4 ? node.children.find(isControl) : undefined;
    const name = contentName(scene, node, skip) || fallbackName(node);
    return { name: name || (inner ? contentName(scene, inner, skip) : '') };
  }
  const seen = oneLine(seenText(scene, node, skip));
  return { name: label, caption: covers(label, seen) ? undefined : seen };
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
    const { tag, attributes } = part;
    const sprite = tag === 'use' && (attributes.get('href') ?? attributes.get('xlink:href'));
    const icon =
      stated(part, 'title') ||
      (sprite ? SPRITE.exec(sprite) : ICON_CLASS.exec(attributes.get('class') ?? ''))?.[1];
    if (icon) return icon;
  }
  return '';
}

export function optionLabel(option: PageNode): string {
  const text = descendants(option).map((node) => node.text);
  return oneLine(option.attributes.get('label') || text.join(''));
}

/** Whether the list of its `select` shows an option. */
export function isListed({ attributes, parent }: PageNode): boolean {
  return (
    !attributes.has('hidden') && !(parent?.tag === 'optgroup' && parent.attributes.has('hidden'))
  );
}

export function optionsOf(select: PageNode): PageNode[] {
  return descendants(select).filter((node) => node.tag === 'option');
}
