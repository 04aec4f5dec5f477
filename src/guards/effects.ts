import type { Layout, Style } from '../model/page.ts';

const COLOUR = /\b(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^)]*\)/g;
const SHUT_SHAPE =
  /^(?:(?:circle|ellipse)\(0(?:px|%)?[ )]|polygon\((?:0(?:px|%) 0(?:px|%)(?:, )?)+\))/;
// From this many pixels on, ordinary letters run together.
const MAX_BLUR = 6;

/** The colours in a computed gradient or shadow. None if it has a picture, which may be any colour. */
export function coloursIn(value: string): string[] {
  return value.includes('url(') ? [] : (value.match(COLOUR) ?? []);
}

/** How much of an element shows through its opacity, its filter and its mask, from 0 to 1. */
export function strength(
  { opacity, filter, maskImage }: Style,
  alpha: (colour: string) => number,
): number {
  let share = opacity === '1' ? 1 : Number(opacity);
  if (filter !== 'none') {
    for (const [, name, amount] of filter.matchAll(/(opacity|blur)\(([\d.e-]+)/g))
      share *= name === 'opacity' ? Number(amount) : Number(Number(amount) < MAX_BLUR);
  }
  const stops = maskImage === 'none' ? undefined : coloursIn(maskImage);
  return stops?.length
    ? share * stops.reduce((most, stop) => Math.max(most, alpha(stop)), 0)
    : share;
}

/** Whether `clip` or `clip-path` leaves nothing of an element. */
export function isShut({ width, height, style: { clip, clipPath, position } }: Layout): boolean {
  if (clipPath !== 'none') {
    if (SHUT_SHAPE.test(clipPath)) return true;
    const insets = /^inset\(([-\d.px% ]+?)(?: round|\))/.exec(clipPath)?.[1]?.split(' ') ?? [];
    const [top = '0', right = top, bottom = top, left = right] = insets;
    const closes = (size: number, ...sides: string[]) =>
      sides.reduce(
        (rest, side) => rest - parseFloat(side) * (side.endsWith('%') ? size / 100 : 1),
        size,
      ) <= 1;
    if (insets.length > 0 && (closes(height, top, bottom) || closes(width, left, right)))
      return true;
  }
  if (clip === 'auto' || (position !== 'absolute' && position !== 'fixed')) return false;
  const [top = 0, right = 0, bottom = 0, left = 0] = clip.slice(5).split(',').map(parseFloat);
  return right - left <= 1 || bottom - top <= 1;
}
