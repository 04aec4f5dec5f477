import { oneLine } from '../guards/text.ts';
import { closest, descendants, type Page, type PageNode } from '../model/page.ts';
import type { Control } from './controls.ts';
import { append, commonAncestor, type Scene } from './scene.ts';

interface Entry {
  ref: string;
  /** Role, name and link address. */
  identity: string;
  /** The row or card that tells this control from its twins, and the text that it had. */
  record?: { id: number; text: readonly string[] };
}

const RECORD_ROLES = /^(?:row|listitem|article)$/;
const LIST_ROLES = /^(?:list|table|grid|group|menu|listbox)$/;
// Clocks and ages change by themselves, while the row stays the same record.
const TICKING = /\d+:\d\d:\d\d|\d+ ?(?:s|sec|second|m|min|minute|h|hour)s? ago|just now/gi;
const MAX_RECORD_PIECES = 60;

/**
 * Gives controls their refs, for one tab. A ref is tied to a node of a document, and is retired
 * when the node's role or name changes, or when its row comes to show another record.
 */
export class Refs {
  readonly #documents = new Map<string, Map<number, Entry>>();

  /** `next` counts across a session, so that no number is ever used twice. */
  constructor(private readonly next: () => number) {}

  assign(scene: Scene, controls: readonly Control[]): Map<Control, string> {
    const byId = new Map<string, Map<number, PageNode>>();
    for (const node of scene.page.nodes) {
      const { documentKey } = node.frame;
      if (node === node.frame.root) byId.set(documentKey, new Map());
      byId.get(documentKey)!.set(node.id, node);
    }
    for (const [key, entries] of this.#documents) {
      const nodes = byId.get(key);
      if (!nodes) this.#documents.delete(key);
      else for (const id of entries.keys()) if (!nodes.has(id)) entries.delete(id);
    }

    const records = findRecords(scene, controls);
    const texts = new Map<PageNode, string[]>();
    const textOf = (record: PageNode) =>
      texts.get(record) ?? texts.set(record, recordText(scene, record)).get(record)!;
    const refs = new Map<Control, string>();
    for (const control of controls) {
      const { node } = control;
      const known = this.#entriesOf(node).get(node.id)?.record;
      if (known) {
        const record = byId.get(node.frame.documentKey)!.get(known.id);
        const text = record && longerIfSame(known.text, textOf(record));
        if (text) known.text = text;
        else this.#entriesOf(node).delete(node.id);
      }
      const entry = this.#entry(control);
      const record = records.get(control);
      if (record) entry.record ??= { id: record.id, text: textOf(record) };
      refs.set(control, entry.ref);
    }
    return refs;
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

/** The record that each control belongs to, where its own name does not say which that is. */
function findRecords(scene: Scene, controls: readonly Control[]): Map<Control, PageNode> {
  const groups = new Map<string, Control[]>();
  for (const control of controls) {
    append(groups, `${control.node.frame.id} ${control.role} ${control.name}`, control);
  }
  const records = new Map<Control, PageNode>();
  for (const twins of groups.values()) {
    for (const [position, control] of twins.entries()) {
      const { node, role } = control;
      const href = node.attributes.get('href') ?? '#';
      // A link's address says where it leads, and a scroller is meant to change its content.
      if (role === 'scrollable' || !/^(?:#?$|javascript:)/.test(href)) continue;
      const row = closest(
        node,
        (at) => at.frame !== node.frame || RECORD_ROLES.test(scene.role(at)),
      );
      const shared = [twins[position - 1], twins[position + 1]].flatMap((twin) =>
        twin ? [commonAncestor(node, twin.node).index] : [],
      );
      const limit = Math.max(-1, ...shared);
      const branch = limit < 0 ? undefined : closest(node, (at) => at.parent?.index === limit);
      const isRow = row?.frame === node.frame && (scene.role(row) !== 'article' || branch);
      const record = isRow && (row.index > limit || branch === node) ? row : branch;
      if (record) records.set(control, record);
    }
  }
  return records;
}

function recordText(scene: Scene, record: PageNode): string[] {
  const parts = descendants(record, (node) => {
    const role = scene.role(node);
    return (
      !LIST_ROLES.test(role) && role !== 'combobox' && role !== 'textbox' && node.tag !== '::marker'
    );
  });
  const drawn = parts.filter((node) => node.tag === '#text' && node.layout && /\S/.test(node.text));
  const pieces = drawn
    .slice(0, MAX_RECORD_PIECES)
    .map(({ text }) => oneLine(text.replace(TICKING, '')));
  if (drawn.some((node) => !closest(node, (at) => scene.role(at) === 'button'))) return pieces;
  // In a grid of inputs the first value is all that names the record.
  const value = descendants(record).find(
    (node) => node.value && scene.role(node) === 'textbox',
  )?.value;
  return value ? [value, ...pieces] : pieces;
}

/** A record is the same if text was only added or only taken away, as on hover or when it unfolds. */
function longerIfSame(
  before: readonly string[],
  now: readonly string[],
): readonly string[] | undefined {
  const grew = now.length >= before.length;
  if (!grew && now[0] !== before[0]) return undefined;
  const [shorter, longer] = grew ? [before, now] : [now, before];
  let matched = 0;
  for (const piece of longer) if (piece === shorter[matched]) matched++;
  return matched === shorter.length ? longer : undefined;
}
