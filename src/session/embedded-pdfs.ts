import type { Page, PageNode } from '../model/page.ts';
import type { Journal } from './journal.ts';

const MAX_TOLD = 500;

/** No browser loads a PDF in `embed` or `object`, so the agent is told its address, once a document. */
export class EmbeddedPdfs {
  readonly #told = new Set<string>();

  constructor(private readonly journal: Journal) {}

  tell({ nodes }: Page): void {
    for (const node of nodes) {
      const address = node.tag === 'embed' || node.tag === 'object' ? pdfIn(node) : undefined;
      const key = address && `${node.frame.documentKey} ${address}`;
      if (!key || this.#told.has(key) || this.#told.size >= MAX_TOLD) continue;
      this.#told.add(key);
      this.journal.add({
        note: 'The page embeds a PDF. Navigate to its address to download it.',
        detail: `embedded: ${address}`,
      });
    }
  }
}

function pdfIn({ attributes, frame, layout }: PageNode): string | undefined {
  const written = attributes.get('src') ?? attributes.get('data');
  const url = written && layout ? URL.parse(written, frame.baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const isPdf = /\/pdf$/i.test(attributes.get('type') ?? '') || /\.pdf$/i.test(url.pathname);
  return isPdf ? url.href : undefined;
}
