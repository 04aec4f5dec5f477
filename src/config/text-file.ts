import { readFileSync, statSync } from 'node:fs';
import { Refusal } from '../model/refusal.ts';

const causes: Record<string, string> = {
  ENOENT: 'does not exist',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text',
};

/** Reads a file that the operator named, without its byte order mark. `fatal` refuses a bad byte. */
export function readTextFile(file: string, { maxMb = 1, fatal = true } = {}): string {
  let cause: string;
  try {
    const found = statSync(file);
    if (found.isFile() && found.size <= maxMb * 1024 * 1024) {
      return new TextDecoder('utf-8', { fatal }).decode(readFileSync(file));
    }
    cause = found.isFile() ? `is larger than ${maxMb} MB` : 'is not a regular file';
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    cause = causes[code] ?? `cannot be read (${code})`;
  }
  throw new Refusal(
    'invalid_policy',
    `${file} ${cause}.`,
    `Name a UTF-8 text file of up to ${maxMb} MB.`,
  );
}
