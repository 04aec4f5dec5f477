import type { PageNode } from '../model/page.ts';
import { isHidden, prefixed, type Line } from './lines.ts';

const MAX_JOINED = 240;
const MAX_CELL_LINES = 12;
const MAX_COLUMNS = 100;
const CONTROL_ONLY = /^[a-z]+ "(?:[^"\\]|\\.)*" \[e\d+\][a-z ]*$/;

function joined(lines: readonly Line[], separator: string): Line[] {
  const [first] = lines;
  return first ? [{ ...first, text: lines.map(({ text }) => text).join(separator) }] : [];
}

/** Whether lines can become one without blurring a value's end or a mark. */
function canJoin(lines: readonly Line[]): boolean {
  return lines.every(
    (line, position) =>
      !line.standsAlone &&
      !isHidden(line) &&
      (position === lines.length - 1 || !/\[e\d+\][a-z\d. -]*: /.test(line.text)),
  );
}

function isShort(lines: readonly Line[]): boolean {
  return lines.reduce((sum, { text }) => sum + text.length, 0) <= MAX_JOINED;
}

export function shapeHeading({ tag, attributes }: PageNode, lines: Line[]): Line[] {
  const level = Number(attributes.get('aria-level') ?? tag[1]) || 2;
  const [first, ...rest] = canJoin(lines) ? joined(lines, ' ') : lines;
  const marks = '#'.repeat(Math.min(6, Math.max(1, level)));
  return first ? [{ ...prefixed(first, `${marks} `), standsAlone: true }, ...rest] : [];
}

function spanOf({ attributes }: PageNode, name: string): number {
  return Math.max(
    1,
    Math.min(name === 'colspan' ? 20 : Infinity, Math.trunc(Number(attributes.get(name))) || 1),
  );
}

/** Follows the cells that reach down into later rows, so that the others stay in their columns. */
export class Spans {
  /** For each body of a table, how many more rows each column is taken for. */
  readonly #taken = new Map<PageNode | undefined, number[]>();

  /** How many taken columns lie before each cell. Rows must come in order. */
  gaps(row: PageNode, cells: readonly PageNode[]): number[] {
    const spans = cells.some(({ attributes }) => attributes.has('rowspan'));
    const taken = this.#taken.get(row.parent) ?? (spans ? [] : undefined);
    if (!taken) return [];
    let column = 0;
    const gaps = cells.map((cell) => {
      const start = column;
      while (taken[column]) column++;
      const gap = column - start;
      const end = column + (cell.layout ? spanOf(cell, 'colspan') : 0);
      for (; column < Math.min(end, MAX_COLUMNS); column++) taken[column] = spanOf(cell, 'rowspan');
      return gap;
    });
    this.#taken.set(
      row.parent,
      taken.map((rows) => Math.max(0, rows - 1)),
    );
    return gaps;
  }
}

/** One line with a bar between cells, unless the table only lays the page out. */
export function shapeRow(cells: readonly PageNode[], contents: Line[][], gaps: number[]): Line[] {
  const all = contents.flat();
  const isLayout = contents.some(
    (lines) =>
      lines.length > MAX_CELL_LINES || lines.some((line) => line.standsAlone && lines.length > 1),
  );
  if (isLayout || all.length === 0 || (cells.length < 2 && !gaps[0])) return all;
  const shown = contents.map((lines) => lines.filter((line) => !isHidden(line)));
  const texts = cells.flatMap((cell, position) => {
    const lines = shown[position]!;
    if (!cell.layout && lines.length === 0) return [];
    const text = lines.map((line) => line.text.replaceAll('|', '\\|')).join(' ');
    return ['| '.repeat(gaps[position] ?? 0) + text + ' |'.repeat(spanOf(cell, 'colspan') - 1)];
  });
  const text = texts
    .join(' | ')
    .replace(/(?<![\s|\\])[\s|]+$/, '')
    .replaceAll('  ', ' ')
    .trim();
  const row = shown.some((lines) => lines.length > 0)
    ? [{ ...all[0]!, text, standsAlone: true }]
    : [];
  return [...row, ...all.filter(isHidden)];
}

/** A short list item is one line. A lone control needs no dash to stand apart. */
export function shapeItem(lines: Line[], depth: number): Line[] {
  const split = lines.findIndex((line) => line.standsAlone);
  const [own, nested] = split === -1 ? [lines, []] : [lines.slice(0, split), lines.slice(split)];
  const [first, ...rest] = own.length <= 6 && isShort(own) && canJoin(own) ? joined(own, ' ') : own;
  if (!first) return nested;
  const isBare = CONTROL_ONLY.test(first.text) || /^\w{1,4}[.)] /.test(first.text);
  const prefix = ' '.repeat(Math.min(depth, 8)) + (isBare ? '' : '- ');
  return [{ ...prefixed(first, prefix), standsAlone: true }, ...rest, ...nested];
}

/** Short things that a flex or grid box puts side by side read as one line. */
export function shapeStrip(lines: Line[]): Line[] {
  const areApart = lines.every(({ node }, position) => node !== lines[position - 1]?.node);
  if (lines.length < 2 || !areApart || !isShort(lines) || !canJoin(lines)) return lines;
  const boxes = lines.map(({ node }) => node.layout);
  const isLevel = boxes.every((box, position) => {
    const before = boxes[position - 1] ?? box;
    return box && before && box.y < before.y + before.height && before.y < box.y + box.height;
  });
  return isLevel ? joined(lines, ' ') : lines;
}
