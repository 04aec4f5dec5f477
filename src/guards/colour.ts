import { parse, wcagContrast } from 'culori';
import { area, overlap, type Layout, type Page, type PageNode } from '../model/page.ts';

const MIN_CONTRAST = 1.12;
const PICTURES = new Set(['img', 'video', 'canvas', 'svg', 'iframe', 'object', 'embed']);
const BAND = 512;
// Bounds the work on a page that stacks thousands of boxes in one place.
const MAX_LAYERS = 400;

/** Judges text against what is painted behind it. */
export class Backgrounds {
  readonly #alphas = new Map<string, number>();
  readonly #contrasts = new Map<string, boolean>();
  readonly #grounds = new Map<PageNode, PageNode | undefined>();
  #bands?: Map<string, PageNode[]>;

  constructor(private readonly page: Page) {}

  alpha(colour: string): number {
    let alpha = this.#alphas.get(colour);
    if (alpha === undefined) this.#alphas.set(colour, (alpha = parse(colour)?.alpha ?? 1));
    return alpha;
  }

  /** Whether a text has the colour of its background, or none at all. */
  swallows(text: PageNode, layout: Layout): boolean {
    const ground = this.#groundOf(text.parent);
    const behind = ground?.layout?.style;
    // A picture may be any colour, and gradient text is transparent over one.
    if (behind && behind.backgroundImage !== 'none') return false;
    // SVG text is painted with `fill`, which is not captured.
    if (text.parent?.tag === 'text' || text.parent?.tag === 'tspan') return false;
    const { color } = layout.style;
    if (this.alpha(color) < 0.1) return true;
    if (behind && this.alpha(behind.backgroundColor) < 0.95) return false;
    if (!this.#alike(color, behind?.backgroundColor ?? canvasColour(text))) return false;
    return !this.#hasOtherGround(text, layout, ground);
  }

  #alike(a: string, b: string): boolean {
    let alike = this.#contrasts.get(a + b);
    if (alike === undefined) {
      const [first, second] = [parse(a), parse(b)];
      alike = first && second ? wcagContrast(first, second) < MIN_CONTRAST : a === b;
      this.#contrasts.set(a + b, alike);
    }
    return alike;
  }

  #paints({ layout, tag }: PageNode): boolean {
    if (!layout || tag.startsWith('#')) return false;
    const { backgroundImage, backgroundColor } = layout.style;
    return backgroundImage !== 'none' || this.alpha(backgroundColor) > 0.05;
  }

  /** The nearest element that paints a background. */
  #groundOf(node: PageNode | undefined): PageNode | undefined {
    if (!node || this.#paints(node)) return node;
    if (!this.#grounds.has(node)) this.#grounds.set(node, this.#groundOf(node.parent));
    return this.#grounds.get(node);
  }

  /** A caption over a photograph has its background in an element that is not its ancestor. */
  #hasOtherGround(text: PageNode, layout: Layout, ground: PageNode | undefined): boolean {
    this.#bands ??= this.#sortIntoBands();
    const band = this.#bands.get(text.frame.id + Math.floor(layout.y / BAND)) ?? [];
    const own = ground?.frame === text.frame ? ground : undefined;
    const floor = own?.layout?.paintOrder ?? 0;
    return band.some((node) => {
      const other = node.layout!;
      const isAbove = other.paintOrder > floor || node.index > (own?.index ?? 0);
      if (node === ground || !isAbove || area(overlap(other, layout)) < area(layout) / 3) {
        return false;
      }
      if (PICTURES.has(node.tag) || other.style.backgroundImage !== 'none') return true;
      return !this.#alike(layout.style.color, other.style.backgroundColor);
    });
  }

  #sortIntoBands(): Map<string, PageNode[]> {
    const bands = new Map<string, PageNode[]>();
    for (const node of this.page.nodes) {
      if (!node.layout || !(PICTURES.has(node.tag) || this.#paints(node))) continue;
      const first = Math.floor(node.layout.y / BAND);
      const last = Math.min(first + 64, (node.layout.y + node.layout.height) / BAND);
      for (let row = first; row <= last; row++) {
        const band = bands.get(node.frame.id + row) ?? [];
        if (band.length < MAX_LAYERS) band.push(node);
        bands.set(node.frame.id + row, band);
      }
    }
    return bands;
  }
}

/** What shows where nothing is painted. A dark colour scheme makes the root's text white. */
function canvasColour({ frame }: PageNode): string {
  const root = frame.root.children.find((child) => child.layout);
  return root?.layout?.style.color === 'rgb(255, 255, 255)' ? '#121212' : 'white';
}
