import type { RefusalCode } from '../model/refusal.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3 } as const;

export function exitStatus(code: RefusalCode | undefined): number {
  if (code === undefined) return EXIT.done;
  if (code === 'approval_pending') return EXIT.waiting;
  return code === 'invalid_input' || code === 'invalid_policy' ? EXIT.usage : EXIT.failed;
}

/**
 * Spells out the characters that a terminal would obey, or reorder a line for, except for
 * newline and tab. The spelling is JSON's, so JSON stays JSON and keeps its value.
 */
export function inert(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}
