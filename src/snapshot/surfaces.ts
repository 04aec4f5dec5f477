import { area, closest, type PageNode } from '../model/page.ts';
import { CELL_ROLES, GROUP_ROLES } from './roles.ts';
import type { Scene } from './scene.ts';

const GRIP_CURSORS = /^(?:grab|move|all-scroll|-webkit-grab)$/;

export function isShown(scene: Scene, node: PageNode): boolean {
  const sight = scene.sight(node);
  return sight === 'seen' || sight === 'waiting';
}

/** The role for an element that acts like a control without being one, if it does. */
export function surfaceRole(
  scene: Scene,
  node: PageNode,
  holds: boolean,
  speaks: boolean,
): string | undefined {
  const { layout, tag, attributes } = node;
  if (!layout || tag === '#text' || tag.startsWith('::') || !isShown(scene, node)) return undefined;
  if (tag === 'html' || tag === 'body' || node === node.frame.root || scene.fieldOf(node))
    return undefined;
  const role = scene.role(node);
  if (tag === 'canvas' || ((tag === 'video' || tag === 'audio') && attributes.has('controls')))
    return tag;

  const { cursor, pointerEvents } = layout.style;
  if (
    cursor === 'auto' &&
    !node.listens &&
    !attributes.has('draggable') &&
    !attributes.has('tabindex')
  )
    return undefined;
  const ownCursor =
    cursor !== 'auto' && cursor !== closest(node.parent, (at) => !!at.layout)?.layout?.style.cursor;
  if (attributes.get('draggable') === 'true' || (ownCursor && GRIP_CURSORS.test(cursor)))
    return 'draggable';
  const isCell = CELL_ROLES.has(role) || role === 'row';
  const isFocusable =
    attributes.has('tabindex') &&
    (isCell || (role === 'separator' && attributes.has('aria-valuenow')));
  const points = cursor === 'pointer' && (ownCursor || node.listens);
  if (pointerEvents === 'none' || !(points || node.listens || isFocusable)) return undefined;

  // A listener on a large box, or one that only wraps controls, serves its descendants.
  if (holds && !speaks && !attributes.has('aria-expanded')) return undefined;
  if (!points && !isFocusable) {
    if (GROUP_ROLES.has(role) && role !== 'article') return undefined;
    const isLarge = area(layout) > area(node.frame.viewport) / 3;
    const isRoot = node.parent?.tag === 'body' && (holds || node.children.length > 2);
    if (
      isLarge ||
      isRoot ||
      (holds && layout.height > 100) ||
      /^(?:form|table|tbody|ul)$/.test(tag)
    )
      return undefined;
  }
  return isCell || role === 'separator' ? role : 'clickable';
}
