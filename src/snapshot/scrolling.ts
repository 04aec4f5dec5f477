import { leftEdge } from '../guards/direction.ts';
import type { Box, Page, PageNode } from '../model/page.ts';

/** How much content lies beyond each edge of a scrolling box, in pixels. */
export interface Overflow {
  up: number;
  down: number;
  left: number;
  right: number;
}

// Shadows and line boxes stick out by a few pixels in boxes that nobody would scroll.
const MIN_OVERFLOW = 24;

/** The elements and frames that a person can scroll. */
export function findScrollers(page: Page): Map<PageNode, Overflow> {
  const scrollers = new Map<PageNode, Overflow>();
  for (const node of page.nodes) {
    const { layout, tag, content } = node;
    if (!layout || tag === '#text' || tag === 'textarea' || tag === 'select') continue;
    const { overflowX, overflowY } = layout.style;
    let overflow: Overflow;
    if (content) overflow = frameOverflow(content.root);
    else if (!scrolls(overflowX) && !scrolls(overflowY)) continue;
    else if (tag === 'html' || node === node.frame.root || scrollsTheFrame(node)) continue;
    else overflow = beyond(layout, extent(node, { ...layout }));
    const tall = (content || scrolls(overflowY)) && overflow.up + overflow.down > MIN_OVERFLOW;
    // A slightly wide table or code block is all in the text already.
    const wide = scrolls(overflowX) && overflow.left + overflow.right > layout.width;
    if (tall || wide) scrollers.set(node, overflow);
  }
  return scrollers;
}

export function frameOverflow({ frame }: PageNode): Overflow {
  return beyond(frame.viewport, {
    x: leftEdge(frame),
    y: 0,
    width: frame.contentWidth,
    height: frame.contentHeight,
  });
}

export function describePosition({ up, down, left, right }: Overflow): string {
  if (up + down > MIN_OVERFLOW || left + right === 0)
    return share(up, down, ['top', 'bottom', 'down']);
  return share(left, right, ['left end', 'right end', 'across']);
}

function share(before: number, after: number, [start, end, way]: [string, string, string]): string {
  if (before < 2) return `at the ${start}`;
  if (after < 2) return `at the ${end}`;
  return `${Math.min(99, Math.max(1, Math.round((100 * before) / (before + after))))}% ${way}`;
}

function scrolls(overflow: string): boolean {
  return overflow === 'auto' || overflow === 'scroll';
}

/** The body's overflow passes to the viewport, unless the root element has its own. */
function scrollsTheFrame({ tag, parent }: PageNode): boolean {
  return tag === 'body' && parent?.layout?.style.overflowY === 'visible';
}

function beyond(view: Box, all: Box): Overflow {
  return {
    up: Math.max(0, view.y - all.y),
    down: Math.max(0, all.y + all.height - view.y - view.height),
    left: Math.max(0, view.x - all.x),
    right: Math.max(0, all.x + all.width - view.x - view.width),
  };
}

/** Grows `box` round all that is drawn in a node, stopping at boxes that clip their own content. */
function extent(node: PageNode, box: Box): Box {
  for (const child of node.children) {
    const { layout } = child;
    if (layout?.style.position === 'fixed') continue;
    if (layout && layout.height > 0 && layout.x > -5000 + (node.layout?.x ?? 0)) {
      const right = Math.max(box.x + box.width, layout.x + layout.width);
      const bottom = Math.max(box.y + box.height, layout.y + layout.height);
      box.x = Math.min(box.x, layout.x);
      box.y = Math.min(box.y, layout.y);
      box.width = right - box.x;
      box.height = bottom - box.y;
    }
    if (!layout || layout.style.overflowY === 'visible') extent(child, box);
  }
  return box;
}
