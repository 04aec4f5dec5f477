import type { Cdp } from './pipe.ts';
import type { Tab } from './tab.ts';

/** A file input that waits for files. */
export interface Chooser {
  cdp: Cdp;
  frameId: string;
  backendNodeId: number;
  isMultiple: boolean;
}

/** The file chooser that each tab has open. No dialog shows, so the page goes on meanwhile. */
export class Choosers {
  readonly #open = new WeakMap<Tab, Chooser>();

  /** `onOpen` is told whether the chooser belongs to an input, as only those can be given files. */
  constructor(private readonly onOpen: (tab: Tab, hasInput: boolean) => void) {}

  watch(cdp: Cdp, tab: Tab): void {
    cdp.on('Page.fileChooserOpened', ({ frameId, backendNodeId, mode }) => {
      const isMultiple = mode === 'selectMultiple';
      if (backendNodeId) this.#open.set(tab, { cdp, frameId, backendNodeId, isMultiple });
      else this.close(tab);
      this.onOpen(tab, !!backendNodeId);
    });
    // In a new process the same node id is another element, of another site.
    cdp.on('Page.frameNavigated', ({ frame: { id } }) => {
      if (id === tab.id || id === this.of(tab)?.frameId) this.close(tab);
    });
  }

  of(tab: Tab): Chooser | undefined {
    return this.#open.get(tab);
  }

  close(tab: Tab): void {
    this.#open.delete(tab);
  }
}
