import { SENDS, SENDS_IN_CODE, STAYS, STAYS_IN_CODE } from '../guards/button-words.ts';
import { codeWords, plainWords } from '../guards/words.ts';
import type { PageNode } from '../model/page.ts';
import type { Control } from './controls.ts';
import { formOwner, stated } from './form-fields.ts';
import { inputType } from './roles.ts';
import type { Scene } from './scene.ts';

/**
 * Why a control may send a form: the browser would (`native`), it is a `button` or a `lookalike`
 * that is named as if it did, or it is a button whose name is `unknown` or `missing`.
 */
export type Evidence = 'native' | 'button' | 'lookalike' | 'unknown' | 'missing';

const MAX_LOOKALIKE_NAME = 40;

/** Whether pressing it does something other than go to an address, unfold or pick a file. */
export function isPressed({ node, role }: Control): boolean {
  if (node.tag === 'summary' || /^(?:file|reset)$/.test(statedType(node))) return false;
  if (!/^(?:button|clickable|link|menuitem)$/.test(role)) return false;
  const href = node.attributes.get('href')?.trim() ?? '';
  return /^(?:#!?$|#0$|javascript:|$)/i.test(href);
}

export function statedType({ attributes }: PageNode): string {
  return attributes.get('type')?.toLowerCase() ?? '';
}

/** All the words on a control, since its label and its face may differ. */
export function namesOf({ name, caption }: Control): string[] {
  return caption ? [name, caption] : [name];
}

export function isNativeSubmit(scene: Scene, node: PageNode): boolean {
  const submits =
    node.tag === 'button'
      ? !/^(?:button|reset)$/.test(statedType(node))
      : /^(?:submit|image)$/.test(inputType(node));
  return submits && formOwner(scene, node) !== undefined;
}

export function evidenceOf(scene: Scene, control: Control): Evidence | undefined {
  const { node, role } = control;
  const isNative = isNativeSubmit(scene, node);
  // A link with a fragment and a listener may go either way, so its name decides.
  const isScripted = node.tag === 'a' && node.listens && node.attributes.get('href')?.[0] === '#';
  if (!isNative && !isPressed(control) && !isScripted) return undefined;
  const names = namesOf(control).map((name) => plainWords(name));
  if (names.every((name) => STAYS.some((pattern) => pattern.test(name)))) return undefined;
  const code = stated(node, 'id', 'class', 'data-testid').map(codeWords).join(' ');
  const isNameless = names.join('') === '';
  if (isNameless && statedType(node) !== 'submit' && STAYS_IN_CODE.test(code)) return undefined;
  if (isNative) return 'native';

  const isButton = role === 'button';
  const isNamed = names.some(
    (name) => (isButton || name.length <= MAX_LOOKALIKE_NAME) && SENDS.test(name),
  );
  if (isNamed || statedType(node) === 'submit' || /\bsubmit\b/.test(code))
    return isButton ? 'button' : 'lookalike';
  if (node.attributes.has('aria-expanded') || node.attributes.has('aria-pressed')) return undefined;
  if (isNameless && SENDS_IN_CODE.test(code)) return 'lookalike';
  if (role === 'link' && !/\b(?:btn|button)\b/.test(code)) return undefined;
  return isNameless ? 'missing' : 'unknown';
}
