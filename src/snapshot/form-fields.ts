import { fieldKind, isCardFrame, type FieldKind } from '../guards/field-words.ts';
import { closest, type PageFrame, type PageNode } from '../model/page.ts';
import type { Control } from './controls.ts';
import { labelOf } from './names.ts';
import type { Reading } from './reading.ts';
import { FIELD_ROLES, inputType, isNativeField, TOGGLE_ROLES } from './roles.ts';
import type { Scene } from './scene.ts';

export interface KnownField {
  control: Control;
  kind: FieldKind;
}

const TYPED = /^(?:text|password|tel|number|month|)$/;
const CAPTION_REACH = 16;
const MAX_CAPTION = 40;

export function isField({ node, role }: Control): boolean {
  if (role === 'button') return inputType(node) === 'file';
  return isNativeField(node) || FIELD_ROLES.has(role) || TOGGLE_ROLES.has(role);
}

export function isFilled({ node }: Control): boolean {
  return node.secret?.filled ?? !!node.value;
}

/** The `form` element that a field or a button belongs to. */
export function formOwner(scene: Scene, node: PageNode): PageNode | undefined {
  const id = node.attributes.get('form');
  const found = id
    ? scene.byId(node, id)
    : closest(node, (at) => at.tag === 'form' || at === node.frame.root);
  return found?.tag === 'form' ? found : undefined;
}

export function stated({ attributes }: PageNode, ...names: string[]): string[] {
  return names.flatMap((name) => attributes.get(name) || []);
}

/** The fields that ask for a password or for payment details, in document order. */
export function knownFields(reading: Reading): KnownField[] {
  const { scene, controls, page } = reading;
  const known: KnownField[] = [];
  const withFields = new Set<PageFrame | undefined>();
  for (const control of controls) {
    const { node, role, hidden } = control;
    if (node.tag !== 'select' && (node.tag !== 'input' || !FIELD_ROLES.has(role))) continue;
    withFields.add(node.frame);
    if (hidden && scene.sight(node) !== 'waiting' && !isFilled(control)) continue;
    const kind = kindOf(scene, node);
    if (kind) known.push({ control, kind });
    if (node.secret && kind !== 'password') known.push({ control, kind: 'password' });
  }
  for (const node of page.nodes) {
    if (node.tag !== 'iframe' || withFields.has(node.content)) continue;
    const sight = scene.sight(node);
    const names = stated(node, 'title', 'aria-label', 'name', 'id');
    if ((sight !== 'seen' && sight !== 'waiting') || !isCardFrame(names)) continue;
    known.push({ control: { ...reading.part(node), name: names[0]! }, kind: 'card' });
  }
  return known.toSorted((a, b) => a.control.node.index - b.control.node.index);
}

function kindOf(scene: Scene, node: PageNode): FieldKind | undefined {
  if (!TYPED.test(inputType(node))) return undefined;
  const label = labelOf(scene, node) || captionBefore(scene, node);
  const kind = fieldKind({
    autocomplete: node.attributes.get('autocomplete') ?? '',
    labels: [label, ...stated(node, 'placeholder', 'title')],
    names: stated(node, 'name', 'id', 'data-testid'),
  });
  // A list offers dates or saved cards: nothing secret is typed into it.
  return node.tag === 'select' && kind !== 'expiry' ? undefined : kind;
}

/** The short text just before a field, which many pages use in place of a label. */
function captionBefore(scene: Scene, field: PageNode): string {
  const { nodes } = scene.page;
  for (let at = field.index - 1; at >= Math.max(0, field.index - CAPTION_REACH); at--) {
    const node = nodes[at]!;
    if (scene.sight(node) !== 'seen') continue;
    if (isNativeField(node)) break;
    if (!/\p{L}/u.test(node.text)) continue;
    const isOther = /^(?:link|button|heading|option)$/.test(scene.role(node.parent!));
    return isOther || node.text.trim().length > MAX_CAPTION ? '' : node.text.trim();
  }
  return '';
}
