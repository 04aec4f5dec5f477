import { closest, contains, type PageNode } from '../model/page.ts';
import type { Control } from './controls.ts';
import { covers } from './names.ts';
import { append, commonAncestor, type Scene } from './scene.ts';

const MAX_MARKS = 30;
// A card may have a button or a tag between its picture and its title.
const ECHO_REACH = 3;
const MAX_CARD_HEIGHT = 1200;

/** Of two links in one card with one address, marks the one that adds no words. */
export function markEchoes(scene: Scene, controls: readonly Control[]): void {
  const isPlain = ({ role, hidden, caption, isEcho }: Control) =>
    role === 'link' && !hidden && !caption && !isEcho;
  const hasText = (node: PageNode): boolean =>
    node.tag === '#text'
      ? scene.sight(node) === 'seen' && /\S/.test(node.text)
      : node.children.some(hasText);
  for (const [at, link] of controls.entries()) {
    const href = link.node.attributes.get('href');
    if (!href || !isPlain(link) || /^(?:#|javascript:)/i.test(href)) continue;
    for (let next = at + 1; next <= at + ECHO_REACH && !link.isEcho; next++) {
      const other = controls[next];
      if (other?.node.attributes.get('href') !== href || !isPlain(other)) continue;
      const card = commonAncestor(link.node, other.node);
      const isNear =
        link.node.frame === other.node.frame && (card.layout?.height ?? 0) < MAX_CARD_HEIGHT;
      if (!isNear || scene.isBehindModal(link.node) !== scene.isBehindModal(other.node)) continue;
      const echoes = (echo: Control, after: Control | undefined) =>
        covers((echo === link ? other : link).name, echo.name) &&
        !hasText(echo.node) &&
        !contains(echo.node, after?.node);
      if (echoes(link, controls[at + 1]) && other.name !== '') link.isEcho = true;
      else if (echoes(other, controls[next + 1])) other.isEcho = true;
    }
  }
}

/** A chart's hundreds of nameless marks say nothing, so the chart is one surface, clicked by position. */
export function withoutSwarms(controls: Control[]): Control[] {
  const marks = new Map<PageNode, Control[]>();
  for (const control of controls) {
    const chart =
      control.role === 'clickable' &&
      control.name === '' &&
      closest(control.node.parent, ({ tag }) => tag === 'svg');
    if (chart) append(marks, chart, control);
  }
  const swaps = new Map<Control, Control[]>();
  for (const [chart, swarm] of marks) {
    if (swarm.length <= MAX_MARKS) continue;
    for (const mark of swarm) swaps.set(mark, []);
    swaps.set(swarm[0]!, [{ ...swarm[0]!, role: 'canvas', node: chart, surface: chart }]);
  }
  return swaps.size === 0 ? controls : controls.flatMap((control) => swaps.get(control) ?? control);
}
