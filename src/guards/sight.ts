import { overlap } from '../model/page.ts';
import type { Box, Layout, Page, PageNode, Style } from '../model/page.ts';
import type { Backgrounds } from './colour.ts';

/**
 * How a person meets a node. `waiting` is out of sight now but may well come into it, as text
 * that fades in on scroll does. `unseen` is drawn where or how nobody can read it. `absent` is
 * not drawn, for screen readers either.
 */
export type Sight = 'seen' | 'waiting' | 'unseen' | 'absent';

/** What ancestors do to a node. Each clip is the region outside which nothing shows. */
interface Setting {
  opacity: number;
  sight: Sight;
  clip: Box;
  absoluteClip: Box;
  /** `clip` without the boxes that are tall enough to be a folded article or a scripted scroller. */
  firmClip: Box;
  scrolls: boolean;
}

const FAR = 1e8;
const EVERYWHERE: Box = { x: -FAR, y: -FAR, width: 2 * FAR, height: 2 * FAR };
const TALL = 200;
const SHUT_PATH =
  /^(?:inset\((?:[5-9]\d|100)(?:\.\d+)?%|(?:circle|ellipse)\(0|polygon\((?:0(?:px|%) 0(?:px|%)(?:, )?)+\))/;
const RANK: Record<Sight, number> = { seen: 0, waiting: 1, unseen: 2, absent: 3 };

/** The sight of each node, by its index. */
export function judgeSight(page: Page, backgrounds: Backgrounds): Sight[] {
  const sights: Sight[] = [];
  const settings: Setting[] = [];
  for (const node of page.nodes) {
    const inherited = node.parent && settings[node.parent.index];
    const outer = node === node.frame.root ? frameSetting(node, sights, inherited) : inherited!;
    const { layout } = node;
    if (outer.sight === 'absent' || isFolded(node)) {
      sights.push('absent');
      settings.push(outer.sight === 'absent' ? outer : { ...outer, sight: 'absent' });
    } else if (!layout || node === node.frame.root) {
      // Children may still be drawn, as under `display: contents`.
      sights.push(layout ? outer.sight : 'absent');
      settings.push(outer);
    } else if (node.tag === '#text') {
      const faint = () =>
        parseFloat(layout.style.fontSize) < 4 || backgrounds.swallows(node, layout);
      const sight = sightOf(node, layout, outer);
      sights.push(RANK[sight] < RANK.unseen && /\S/.test(node.text) && faint() ? 'unseen' : sight);
      settings.push(outer);
    } else {
      const own = placed(node, layout, outer);
      sights.push(sightOf(node, layout, own));
      settings.push(forChildren(node, layout, own));
    }
  }
  return sights;
}

function frameSetting({ parent, frame }: PageNode, sights: Sight[], outer?: Setting): Setting {
  const { viewport, contentWidth } = frame;
  // Right-to-left pages extend to the left of the origin.
  const left = Math.min(
    0,
    viewport.x,
    isRightToLeft(frame.root) ? viewport.width - contentWidth : 0,
  );
  const clip = { x: left, y: 0, width: FAR, height: FAR };
  const sight = parent ? sights[parent.index]! : 'seen';
  const opacity = outer?.opacity ?? 1;
  return { opacity, sight, clip, absoluteClip: clip, firmClip: clip, scrolls: false };
}

function isRightToLeft(root: PageNode): boolean {
  const top = root.children.flatMap((html) => [html, ...html.children]);
  return top.some((node) => node.attributes.get('dir') === 'rtl');
}

/** Chromium keeps the boxes of content that it has stopped drawing. */
function isFolded({ parent, tag }: PageNode): boolean {
  if (parent?.tag === 'details') return tag !== 'summary' && !parent.attributes.has('open');
  return parent?.layout?.style.contentVisibility === 'hidden';
}

/** Applies an element's own position, opacity and clip, which also hold for its children. */
function placed(node: PageNode, layout: Layout, outer: Setting): Setting {
  const { position, opacity, overlay } = layout.style;
  const { viewport } = node.frame;
  let setting = outer;
  if (position === 'fixed' || overlay === 'auto') {
    // A transformed ancestor carries a fixed box along, so only its sides are certain.
    const clip = { x: viewport.x, y: viewport.y, width: viewport.width, height: FAR };
    const below = layout.y >= viewport.y + viewport.height && !outer.scrolls;
    setting = { ...outer, clip, absoluteClip: clip, firmClip: clip };
    if (below) setting.sight = worse(outer.sight, 'waiting');
  } else if (position === 'absolute') {
    const { absoluteClip } = outer;
    if (absoluteClip !== outer.clip)
      setting = { ...outer, clip: absoluteClip, firmClip: absoluteClip };
    if (!outer.scrolls && layout.x > viewport.x + 3 * viewport.width) {
      setting = { ...setting, sight: 'unseen' };
    }
  }
  if (opacity !== '1') {
    setting = { ...setting, opacity: outer.opacity * Number(opacity) };
    if (setting.opacity < 0.1 && outer.opacity >= 0.1) {
      const inFlow = position !== 'absolute' && position !== 'fixed';
      const later = inFlow && layout.y + layout.height > viewport.y + viewport.height;
      setting.sight = worse(setting.sight, later ? 'waiting' : 'unseen');
    }
  }
  return isShut(layout.style) ? { ...setting, sight: 'unseen' } : setting;
}

function isShut({ clip, clipPath, position }: Style): boolean {
  if (clipPath !== 'none' && SHUT_PATH.test(clipPath)) return true;
  if (clip === 'auto' || (position !== 'absolute' && position !== 'fixed')) return false;
  const [top = 0, right = 0, bottom = 0, left = 0] = clip.slice(5).split(',').map(parseFloat);
  return right - left <= 1 || bottom - top <= 1;
}

function forChildren(node: PageNode, layout: Layout, own: Setting): Setting {
  const { overflowX, overflowY, position, display } = layout.style;
  // The overflow of these two belongs to the viewport.
  const isPage = node.tag === 'html' || node.tag === 'body';
  const clips = (overflowX !== 'visible' || overflowY !== 'visible') && display !== 'inline';
  let setting = own;
  if (clips && !(isPage && overflowY !== 'auto' && overflowY !== 'scroll')) {
    const isOpen = fits(layout, own.clip);
    const within = (outer: Box, firm: boolean): Box => {
      const inner = overlap(outer, layout);
      const across = (overflow: string, soft: boolean) => {
        if (overflow === 'visible' || (soft && isOpen)) return outer;
        return isOpen && overflow !== 'hidden' && overflow !== 'clip' ? EVERYWHERE : inner;
      };
      const { x, width } = across(overflowX, false);
      const soft = firm && layout.height >= TALL && overflowY === 'hidden';
      const { y, height } = across(overflowY, soft);
      return { x, y, width, height };
    };
    const scrolls = own.scrolls || /auto|scroll/.test(overflowX + overflowY);
    setting = {
      ...own,
      scrolls,
      clip: within(own.clip, false),
      firmClip: within(own.firmClip, true),
    };
  }
  const anchors = position !== 'static' && setting.absoluteClip !== setting.clip;
  return anchors ? { ...setting, absoluteClip: setting.clip } : setting;
}

function sightOf(node: PageNode, layout: Layout, setting: Setting): Sight {
  if (layout.style.visibility !== 'visible') return 'absent';
  // A space at the end of a line has no box, yet still parts two words.
  const isSpace = node.tag === 'br' || (node.tag === '#text' && !/\S/.test(node.text));
  if (isSpace || fits(layout, setting.clip)) return setting.sight;
  return worse(setting.sight, fits(layout, setting.firmClip) ? 'waiting' : 'unseen');
}

function fits(box: Box, clip: Box): boolean {
  const { width, height } = overlap(box, clip);
  return width > 1 && height > 2;
}

function worse(a: Sight, b: Sight): Sight {
  return RANK[a] > RANK[b] ? a : b;
}
