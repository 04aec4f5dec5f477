import { oneLine, shorten } from '../guards/text.ts';
import { closest, descendants, type PageNode } from '../model/page.ts';
import { Refusal } from '../model/refusal.ts';
import { quoted } from './control-line.ts';
import type { Control } from './controls.ts';
import { seenText } from './names.ts';
import type { Reading } from './reading.ts';
import { GROUP_ROLES } from './roles.ts';

const REF = /^\[?(?:ref=)?(e\d+)\]?$|\[(?:ref=)?(e\d+)\]$/;
const NAMED = /^([a-z]+)(?:\s+(?:"(.*)"|'(.*)'))?$/s;
const MAX_CANDIDATES = 8;

export function refIn(target: string): string | undefined {
  const match = REF.exec(target.trim());
  return match?.[1] ?? match?.[2];
}

/** The one thing that a target names: a ref, `role "name"`, or `text "words"`. */
export function locate(reading: Reading, target: string): Control {
  const ref = refIn(target);
  if (ref) {
    const control = reading.byRef(ref);
    if (control) return control;
    throw new Refusal(
      'stale_ref',
      `${ref} is not on the page now: its element has gone, is hidden, or shows something else.`,
      'Use a ref from the latest result, or take a new snapshot.',
    );
  }

  const [, role, double, single] = NAMED.exec(target.trim()) ?? [];
  if (!role) {
    throw new Refusal(
      'invalid_input',
      'A target is a ref, a role and name, or a text. Selectors are not supported.',
      'Write it like e12, button "Save" or text "Buy milk".',
    );
  }
  const name = (double ?? single)?.replace(/\\(["\\])/g, '$1');
  const matches = best(
    reading,
    role === 'text' ? texts(reading, name ?? '') : withRole(reading, role),
    name,
  );
  if (matches.length === 1) return matches[0]!;
  if (matches.length === 0) {
    throw new Refusal(
      'not_found',
      'Nothing on the page matches that target.',
      'Use browser_find or a snapshot to get a ref.',
    );
  }
  throw new Refusal(
    'ambiguous',
    `${matches.length} elements match that target.`,
    'Use the ref of the one that you mean.',
    matches
      .slice(0, MAX_CANDIDATES)
      .map((match) => inContext(reading, match))
      .join('\n'),
  );
}

/** Exact names beat loose ones, and what is in front beats what is covered or hidden. */
function best(reading: Reading, candidates: Control[], name: string | undefined): Control[] {
  const wanted = oneLine(name ?? '');
  const loose = (text: string) => text.toLowerCase().replace(/[\s:*]+$/, '');
  const exact = candidates.filter((control) => name === undefined || control.name === wanted);
  const named =
    exact.length > 0
      ? exact
      : candidates.filter((control) => loose(control.name) === loose(wanted));
  const front = named.filter(
    ({ hidden, isEcho, surface }) => !hidden && !isEcho && !reading.scene.isBehindModal(surface),
  );
  return front.length > 0 ? front : named;
}

function withRole(reading: Reading, role: string): Control[] {
  const { scene, page } = reading;
  const controls = reading.controls.filter((control) => control.role === role);
  const isOffered = (node: PageNode) =>
    scene.sight(node) === 'seen' ||
    (node.tag === 'option' &&
      !!reading.controlOf(closest(node, (at) => at.tag === 'select') ?? node));
  const parts = page.nodes
    .filter(
      (node) =>
        scene.role(node) === role && reading.controlOf(node)?.role !== role && isOffered(node),
    )
    .map((node) => {
      const part = reading.controlOf(node) ?? reading.part(node);
      const isNamed = part.name !== '' || GROUP_ROLES.has(role);
      return isNamed ? part : { ...part, name: oneLine(seenText(scene, node)) };
    });
  return [...controls, ...parts];
}

/** The elements that directly hold the text, or the smallest ones that hold it in pieces. */
function texts(reading: Reading, text: string): Control[] {
  const { scene, page } = reading;
  const wanted = oneLine(text).toLowerCase();
  const found = new Map<PageNode, string>();
  const tried = new Set<PageNode>();
  for (const node of page.nodes) {
    if (node.tag !== '#text' || scene.sight(node) !== 'seen') continue;
    let name = oneLine(node.text);
    if (name === '' || !wanted.startsWith(name.toLowerCase())) continue;
    let holder = node;
    while (name.length < wanted.length && holder.parent && !tried.has(holder.parent)) {
      tried.add((holder = holder.parent));
      name = oneLine(seenText(scene, holder));
    }
    const isAlone = holder === node && descendants(node.parent!).length === 1;
    if (name.toLowerCase() === wanted) found.set(isAlone ? node.parent! : holder, name);
  }
  return [...found].map(([node, name]) => ({ ...reading.part(node), role: 'text', name }));
}

/** A candidate with a ref, and the line that it stands in. */
function inContext(reading: Reading, match: Control): string {
  const control = reading.controlOf(match.node) ?? reading.part(match.node);
  const tag = `[${reading.refOf(control)}]`;
  const line = reading.lines.find(({ text }) => text.includes(tag));
  const before = reading.lines.findLast(({ node }) => node.index < match.node.index);
  const own = `${quoted(match.role, shorten(match.name, 80))} ${tag}`;
  if (line && line.text.length > own.length + 2) return shorten(line.text, 200);
  return before ? `${own} after: ${shorten(before.text, 80)}` : own;
}
