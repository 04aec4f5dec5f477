import type { Page, PageNode } from '../model/page.ts';
import type { Control } from './controls.ts';
import { Records } from './records.ts';
import type { Scene } from './scene.ts';

interface Entry {
  ref: string;
  /** Role, name and link address. */
  identity: string;
  /** The row or card that tells this control from its twins, and the text that it had. */
  record?: { id: number; text: readonly string[] };
}

/**
 * Gives controls their refs, for one tab. A ref is tied to a node of a document, and is retired
 * when the node's role or name changes, or when its row comes to show another record.
 */
export class Refs {
  readonly #documents = new Map<string, Map<number, Entry>>();
  #workedRecord?: number;

  /** `next` counts across a session, so that no number is ever used twice. */
  constructor(private readonly next: () => number) {}

  assign(scene: Scene, controls: readonly Control[]): Map<Control, string> {
    const byId = new Map<string, Map<number, PageNode>>();
    for (const node of scene.page.nodes) {
      const { documentKey } = node.frame;
      if (node === node.frame.root && this.#documents.has(documentKey))
        byId.set(documentKey, new Map());
      byId.get(documentKey)?.set(node.id, node);
    }
    for (const [key, entries] of this.#documents) {
      const nodes = byId.get(key);
      if (!nodes) this.#documents.delete(key);
      else for (const id of entries.keys()) if (!nodes.has(id)) entries.delete(id);
    }

    const records = new Records(scene, controls);
    const refs = new Map<Control, string>();
    for (const control of controls) {
      const { node } = control;
      const known = this.#entriesOf(node).get(node.id)?.record;
      if (known) {
        const record = byId.get(node.frame.documentKey)!.get(known.id);
        const text =
          record && records.continues(control, known.text, record, known.id === this.#workedRecord);
        if (text) known.text = text;
        else this.#entriesOf(node).delete(node.id);
      }
      const entry = this.#entry(control);
      const record = records.of(control);
      if (record) entry.record ??= { id: record.id, text: records.textOf(record) };
      refs.set(control, entry.ref);
    }
    return refs;
  }

  /** The agent is about to work this control, which may well change a count in its row. */
  willWork({ node }: Control): void {
    this.#workedRecord = this.#entriesOf(node).get(node.id)?.record?.id;
  }

  hasRecord({ node }: Control): boolean {
    return this.#entriesOf(node).get(node.id)?.record !== undefined;
  }

  /** The ref of a part that `assign` was not given. */
  one(part: Control): string {
    return this.#entry(part).ref;
  }

  nodeOf(ref: string, page: Page): PageNode | undefined {
    return page.nodes.find(
      ({ frame, id }) => this.#documents.get(frame.documentKey)?.get(id)?.ref === ref,
    );
  }

  #entry({ node, role, name }: Control): Entry {
    const entries = this.#entriesOf(node);
    const identity = `${role}\n${name}\n${node.attributes.get('href') ?? ''}`;
    const known = entries.get(node.id);
    if (known?.identity === identity) return known;
    const entry = { ref: `e${this.next()}`, identity };
    entries.set(node.id, entry);
    return entry;
  }

  #entriesOf({ frame: { documentKey } }: PageNode): Map<number, Entry> {
    const entries = this.#documents.get(documentKey) ?? new Map<number, Entry>();
    this.#documents.set(documentKey, entries);
    return entries;
  }
}
