import type { Box, PageFrame, PageNode } from '../model/page.ts';

const BAND = 512;
// These bound the work on a page with giant boxes, or with thousands of them in one place.
const MAX_BANDS = 64;
const MAX_LAYERS = 400;

/** Sorts things by their height on the page, so that those near a box are found without a search. */
export class Bands<T> {
  readonly #frames = new Map<PageFrame, Map<number, T[]>>();

  add(frame: PageFrame, { y, height }: Box, thing: T): void {
    const bands = this.#frames.get(frame) ?? new Map<number, T[]>();
    this.#frames.set(frame, bands);
    const first = Math.floor(y / BAND);
    for (let row = first; row <= Math.min(first + MAX_BANDS, (y + height) / BAND); row++) {
      const band = bands.get(row) ?? [];
      if (band.length < MAX_LAYERS) band.push(thing);
      bands.set(row, band);
    }
  }

  near({ frame, layout }: PageNode): readonly T[] {
    return this.#frames.get(frame)?.get(Math.floor((layout!.y + layout!.height / 2) / BAND)) ?? [];
  }
}
