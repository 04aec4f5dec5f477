import { descendants, type PageFrame } from '../model/page.ts';

/** How far left a person can scroll. A wide right-to-left page extends to the left of its origin. */
export function leftEdge({ root, viewport, contentWidth }: PageFrame): number {
  if (contentWidth <= viewport.width) return 0;
  const top = root.children.flatMap((html) => [html, ...html.children]);
  const isLeftward =
    viewport.x < 0 ||
    top.some((node) => node.attributes.get('dir') === 'rtl') ||
    // A style sheet can set the direction too. Then nothing on the right accounts for the width.
    !descendants(root).some(({ layout }) => layout && layout.x + layout.width > viewport.width + 1);
  return isLeftward ? viewport.width - contentWidth : 0;
}
