import type { Surroundings } from '../guards/action-words.ts';
import { plainWords } from '../guards/words.ts';
import { closest, type PageNode } from '../model/page.ts';
import { formOwner } from './form-fields.ts';
import { DIALOG_ROLES } from './roles.ts';
import type { Scene } from './scene.ts';

// In characters. No more nodes than characters are visited, so a button's cost has a bound.
const REACH = { near: 400, heading: 1200, wide: 2500, after: 500 };

/** The text that a person would read before pressing a button. */
export function surroundingsOf(scene: Scene, button: PageNode): Surroundings {
  const dialog = closest(button, (node) => isDialog(scene, node));
  const before = (reach: number) => textNodes(scene, button, -1, reach, dialog).toReversed();
  const after = () => textNodes(scene, button, 1, REACH.after, undefined);
  const headingOf = (text: PageNode) =>
    closest(text, (node) => scene.role(node) === 'heading' || node.tag === 'legend');

  function subject(): string {
    if (dialog) return words(before(REACH.heading));
    // A button in a comment or a row is about that record, whatever the page is about.
    if (closest(button, (node) => /^(?:article|listitem|row)$/.test(scene.role(node)))) return '';
    const texts = before(REACH.heading);
    const last = texts.findLast(headingOf);
    const heading = last && headingOf(last);
    return heading ? words(texts.filter((text) => headingOf(text) === heading)) : '';
  }

  return {
    near: () => words(before(REACH.near)),
    wide: () => words([...before(REACH.wide), ...after()]),
    subject,
    isFinal: !!dialog || !!formOwner(scene, button),
    url: button.frame.url,
  };
}

function isDialog(scene: Scene, node: PageNode): boolean {
  if (DIALOG_ROLES.has(scene.role(node))) return true;
  return node.tag === 'div' && /(?:^|\s)modal(?:\s|$)/.test(node.attributes.get('class') ?? '');
}

function textNodes(
  scene: Scene,
  from: PageNode,
  step: 1 | -1,
  reach: number,
  end: PageNode | undefined,
): PageNode[] {
  const found: PageNode[] = [];
  for (let [at, length] = [1, 0]; at < reach && length < reach; at++) {
    const node = scene.page.nodes[from.index + at * step];
    if (!node || node === end) break;
    if (scene.sight(node) !== 'seen' || !/\S/.test(node.text)) continue;
    found.push(node);
    length += node.text.trim().length;
  }
  return found;
}

function words(nodes: PageNode[]): string {
  const texts = nodes.map(({ text }) => text.trim().slice(0, REACH.wide).replace(/[·●∙]/g, '•'));
  return plainWords(texts.join(' '), Infinity);
}
