import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gloveboxPaths } from '../config/paths.ts';
import { errorCode } from './private-file.ts';

export function auditFolder(): string {
  return join(gloveboxPaths().state, 'audit');
}

export function auditFile(folder: string, number: number): string {
  return join(folder, `${String(number).padStart(8, '0')}.jsonl`);
}

/** The numbers of the log's files, oldest first. */
export function auditNumbers(folder: string): number[] {
  try {
    return readdirSync(folder)
      .filter((name) => /^\d{8}\.jsonl$/.test(name))
      .map((name) => parseInt(name, 10))
      .toSorted((a, b) => a - b);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}
