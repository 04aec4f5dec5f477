import { readFileSync, statSync } from 'node:fs';
import { Refusal } from '../model/refusal.ts';

const maxBytes = 1024 * 1024;
const causes: Record<string, string> = {
  ENOENT: 'does not exist',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text',
};

/** Reads a small file that the operator named, without its byte order mark. */
export function readTextFile(file: string): string {
  let cause: string;
  try {
    const found = statSync(file);
    if (found.isFile() && found.size <= maxBytes) {
      return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    }
    cause = found.isFile() ? 'is larger than 1 MB' : 'is not a regular file';
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    cause = causes[code] ?? `cannot be read (${code})`;
  }
  throw new Refusal('invalid_policy', `${file} ${cause}.`, 'Name a UTF-8 text file of up to 1 MB.');
}
