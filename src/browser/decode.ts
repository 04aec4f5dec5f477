import type { Protocol } from 'devtools-protocol';
import type { Secrets } from '../guards/redact.ts';
import { visibleText } from '../guards/text.ts';
import type { Layout, Page, PageFrame, PageNode, Style } from '../model/page.ts';

type Snapshot = Protocol.DOMSnapshot.CaptureSnapshotResponse;
type Document = Protocol.DOMSnapshot.DocumentSnapshot;

/** The documents of one CDP session. */
export interface Captured {
  sessionId: string;
  snapshot: Snapshot;
  /** Counts the session's navigations: node ids start again in each new process. */
  epoch: number;
  /** For a cross-site frame, the element that holds it. */
  owner?: { sessionId: string; id: number };
}

const STYLE_NAMES: Record<keyof Style, string> = {
  display: 'display',
  visibility: 'visibility',
  contentVisibility: 'content-visibility',
  opacity: 'opacity',
  position: 'position',
  overflowX: 'overflow-x',
  overflowY: 'overflow-y',
  clip: 'clip',
  clipPath: 'clip-path',
  filter: 'filter',
  maskImage: 'mask-image',
  color: '-webkit-text-fill-color',
  fill: 'fill',
  textShadow: 'text-shadow',
  backgroundColor: 'background-color',
  backgroundImage: 'background-image',
  fontSize: 'font-size',
  whiteSpaceCollapse: 'white-space-collapse',
  cursor: 'cursor',
  pointerEvents: 'pointer-events',
  overlay: 'overlay',
  textSecurity: '-webkit-text-security',
};
export const capturedStyles = Object.values(STYLE_NAMES);
const styleKeys = Object.keys(STYLE_NAMES);

/** Attributes whose values can reach the agent, and so are cleaned and redacted. */
const SHOWN =
  /^(?:alt|title|placeholder|value|label|name|href|aria-(?:label|value\w+|placeholder))$/;
const KEPT =
  /^(?:aria-[a-z]+|id|class|role|type|for|disabled|readonly|required|multiple|size|list|open|hidden|inert|contenteditable|draggable|tabindex|controls|colspan|rowspan|usemap|coords|loading|min|max|step|dir|src|data|data-size|autocomplete|download|form|action|method|formaction|maxlength|inputmode|data-testid|xlink:href)$/;
const SKIPPED_TAGS = new Set(['script', 'style', '#comment', '::first-letter']);
const NONE: ReadonlyMap<string, string> = new Map();
// Deeper nodes become siblings, which keeps every later walk within the stack.
const MAX_DEPTH = 400;

/** Builds the page from its sessions' snapshots. Secrets are taken out here, before any use. */
export function decodePage(
  sessions: readonly Captured[],
  secrets: Secrets,
  silentFrames: number,
): Page {
  const nodes: PageNode[] = [];
  const decoders = sessions.map((captured) => new Decoder(captured, secrets, nodes));
  const framesOf = (
    decoder: Decoder,
    index: number,
    holder: PageNode | undefined,
    depth: number,
  ): PageFrame =>
    decoder.frame(index, holder, depth, (node, ownIndex, nodeDepth) => {
      if (ownIndex !== undefined) return framesOf(decoder, ownIndex, node, nodeDepth);
      const remote = decoders.find(
        ({ captured: { owner } }) =>
          owner?.id === node.id && owner.sessionId === decoder.captured.sessionId,
      );
      return remote && framesOf(remote, 0, node, nodeDepth);
    });
  const main = framesOf(decoders[0]!, 0, undefined, 0);
  secrets.redactAcross(nodes);
  return { main, nodes, silentFrames };
}

class Decoder {
  readonly #strings: string[];
  readonly #cleaned: string[] = [];
  readonly #tags: string[] = [];
  readonly #kinds: ('shown' | 'kept' | 'dropped')[] = [];
  readonly #styles = new Map<number, { values: number[]; style: Style }>();

  constructor(
    readonly captured: Captured,
    private readonly secrets: Secrets,
    private readonly nodes: PageNode[],
  ) {
    this.#strings = captured.snapshot.strings;
    for (const document of captured.snapshot.documents) this.#learnSecrets(document);
  }

  frame(
    index: number,
    holder: PageNode | undefined,
    startDepth: number,
    contentOf: (
      node: PageNode,
      documentIndex: number | undefined,
      depth: number,
    ) => PageFrame | undefined,
  ): PageFrame {
    const document = this.captured.snapshot.documents[index]!;
    const {
      parentIndex = [],
      nodeName = [],
      nodeValue = [],
      backendNodeId = [],
      attributes = [],
    } = document.nodes;
    const [, , width = 0, height = 0] = document.layout.bounds[0] ?? [];
    const frame = {
      id: this.#raw(document.frameId),
      documentKey: this.#documentKey(document),
      sessionId: this.captured.sessionId,
      url: this.#clean(document.documentURL),
      baseUrl: this.#clean(document.baseURL),
      title: this.#clean(document.title),
      viewport: { x: document.scrollOffsetX ?? 0, y: document.scrollOffsetY ?? 0, width, height },
      contentWidth: document.contentWidth ?? width,
      contentHeight: document.contentHeight ?? height,
    } as PageFrame;

    const { layouts, generated } = this.#layouts(document);
    const listens = new Set(document.nodes.isClickable?.index);
    const checked = new Set([
      ...(document.nodes.inputChecked?.index ?? []),
      ...(document.nodes.optionSelected?.index ?? []),
    ]);
    const values = new Map([...rare(document.nodes.inputValue), ...rare(document.nodes.textValue)]);
    const documents = new Map(rare(document.nodes.contentDocumentIndex));
    const made: (PageNode | undefined)[] = [];
    const depths: number[] = [];

    for (let at = 0; at < parentIndex.length; at++) {
      const above = parentIndex[at]!;
      const tag = (this.#tags[nodeName[at]!] ??= this.#raw(nodeName[at]).toLowerCase());
      let parent = at === 0 ? holder : made[above];
      if (at > 0 && (!parent || SKIPPED_TAGS.has(tag))) continue;
      const depth = (depths[at] = at === 0 ? startDepth : depths[above]! + 1);
      if (depth > MAX_DEPTH && above > 0 && parent!.parent?.frame === frame)
        parent = parent!.parent;

      const layout = layouts[at];
      const text = tag === '#text' ? this.#clean(nodeValue[at]) : (generated.get(at) ?? '');
      const node: PageNode = {
        id: backendNodeId[at]!,
        index: this.nodes.length,
        tag,
        attributes:
          tag === 'option' || tag === 'optgroup'
            ? this.#optionAttributes(attributes[at]!)
            : this.#attributes(attributes[at]!),
        text: layout && layout.style.textSecurity !== 'none' && /\S/.test(text) ? '(filled)' : text,
        frame,
        parent,
        children: [],
        layout,
        listens: listens.has(at),
        checked: checked.has(at),
        value: undefined,
        secret: undefined,
        content: undefined,
      };
      made[at] = node;
      this.nodes.push(node);
      if (at === 0) frame.root = node;
      else parent!.children.push(node);
      if (values.has(at)) this.#setValue(node, values.get(at)!);
      if (tag === 'iframe' || tag === 'frame' || tag === 'object' || tag === 'embed') {
        node.content =
          depth < MAX_DEPTH ? contentOf(node, documents.get(at), depth + 1) : undefined;
      }
    }
    for (const node of made) if (node) moveAfterContentLast(node);
    return frame;
  }

  #documentKey(document: Document): string {
    return `${this.captured.sessionId}:${this.#raw(document.frameId)}:${this.captured.epoch}:${document.nodes.backendNodeId?.[0]}`;
  }

  #layouts({ layout, nodes }: Document): { layouts: Layout[]; generated: Map<number, string> } {
    const layouts = Array<Layout>(nodes.parentIndex?.length ?? 0);
    const generated = new Map<number, string>();
    const pseudo = new Set(nodes.pseudoType?.index);
    for (const [entry, at] of layout.nodeIndex.entries()) {
      if (pseudo.has(at))
        generated.set(at, (generated.get(at) ?? '') + this.#clean(layout.text[entry]));
      const [x = 0, y = 0, width = 0, height = 0] = layout.bounds[entry]!;
      const paintOrder = layout.paintOrders?.[entry] ?? 0;
      layouts[at] ??= {
        x,
        y,
        width,
        height,
        paintOrder,
        style: this.#style(layout.styles[entry]!),
      };
    }
    return { layouts, generated };
  }

  #style(values: number[]): Style {
    let hash = 0;
    for (const value of values) hash = (Math.imul(hash, 8191) + value) | 0;
    const known = this.#styles.get(hash);
    if (known && values.every((value, at) => value === known.values[at])) return known.style;
    const entries = styleKeys.map((name, position) => [name, this.#raw(values[position])]);
    const style = Object.fromEntries(entries) as Style;
    this.#styles.set(hash, { values, style });
    return style;
  }

  #attributes(pairs: number[]): ReadonlyMap<string, string> {
    let found: Map<string, string> | undefined;
    for (let at = 0; at < pairs.length; at += 2) {
      const name = this.#raw(pairs[at]);
      const kind = (this.#kinds[pairs[at]!] ??= SHOWN.test(name)
        ? 'shown'
        : KEPT.test(name)
          ? 'kept'
          : 'dropped');
      if (kind === 'dropped') continue;
      (found ??= new Map()).set(
        name,
        kind === 'shown' ? this.#clean(pairs[at + 1]) : this.#raw(pairs[at + 1]),
      );
    }
    return found ?? NONE;
  }

  /** A closed list has no boxes, so only an inline style can tell that an option is left out of it. */
  #optionAttributes(pairs: number[]): ReadonlyMap<string, string> {
    const own = this.#attributes(pairs);
    const style = pairs.findIndex((name, at) => at % 2 === 0 && this.#raw(name) === 'style');
    const isOff = style !== -1 && /display\s*:\s*none/i.test(this.#raw(pairs[style + 1]));
    return isOff ? new Map([...own, ['hidden', '']]) : own;
  }

  #learnSecrets(document: Document): void {
    const { inputValue, textValue, attributes = [], backendNodeId = [] } = document.nodes;
    const fields = new Map([...rare(inputValue), ...rare(textValue)]);
    const masking = styleKeys.indexOf('textSecurity');
    const { nodeIndex, styles } = document.layout;
    const masked = new Set(
      nodeIndex.filter(
        (at, entry) => fields.has(at) && this.#raw(styles[entry]![masking]) !== 'none',
      ),
    );
    for (const [at, value] of fields) {
      const field = `${this.#documentKey(document)}:${backendNodeId[at]}`;
      const own = this.#attributes(attributes[at]!);
      const isPassword =
        own.get('type')?.toLowerCase() === 'password' ||
        /(?:current|new)-password/.test(own.get('autocomplete') ?? '');
      if (isPassword || masked.has(at) || this.secrets.isField(field))
        this.secrets.remember(field, this.#raw(value));
    }
    // What was cleaned on the way here was cleaned without these secrets.
    this.#cleaned.length = 0;
  }

  #setValue(node: PageNode, index: number): void {
    const value = this.#raw(index);
    const isTyped = !/^(?:submit|button|reset|checkbox|radio)$/.test(
      node.attributes.get('type') ?? '',
    );
    if (
      !this.secrets.isField(`${node.frame.documentKey}:${node.id}`) &&
      !(isTyped && this.secrets.isValue(value))
    ) {
      node.value = this.#clean(index);
      return;
    }
    node.secret = { filled: value !== '', reveal: () => value };
    node.attributes = new Map([...node.attributes].filter(([name]) => name !== 'value'));
  }

  #raw(index: number | undefined): string {
    return this.#strings[index ?? -1] ?? '';
  }

  #clean(index: number | undefined): string {
    if (index === undefined || index < 0) return '';
    return (this.#cleaned[index] ??= this.secrets.redact(visibleText(this.#raw(index))));
  }
}

function rare(data: { index: number[]; value: number[] } | undefined): [number, number][] {
  return data?.index.map((at, position) => [at, data.value[position]!]) ?? [];
}

/** Chromium lists generated content before an element's children, wherever it is drawn. */
function moveAfterContentLast({ children }: PageNode): void {
  const position =
    children.length > 1 ? children.slice(0, 4).findIndex(({ tag }) => tag === '::after') : -1;
  if (position !== -1) children.push(...children.splice(position, 1));
}
