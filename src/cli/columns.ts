import { inert } from './output.ts';

/** Text that stays on its line, so that it cannot pass for a row of its own. */
export function inline(text: string): string {
  return inert(text).replace(/[\n\t\u2028\u2029]/g, ' ');
}

/** Rows as aligned columns. */
export function columns(rows: string[][]): string {
  const cells = rows.map((row) => row.map(inline));
  const widths: number[] = [];
  for (const row of cells) {
    // One long cell must not push every row off the screen.
    row.forEach(({ length }, at) => (widths[at] = Math.max(widths[at] ?? 0, Math.min(length, 48))));
  }
  const line = (row: string[]) => row.map((cell, at) => cell.padEnd(widths[at]!)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}
