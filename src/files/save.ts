import { mkdir, writeFile } from 'node:fs/promises';
import { extname, join, parse } from 'node:path';
import { visibleText } from '../guards/text.ts';
import { Refusal } from '../model/refusal.ts';

const MAX_NAME_BYTES = 200;
const MAX_COPIES = 1000;

/**
 * Writes a new file in `folder` and returns its path. The name keeps only its last part, ends in
 * one of `extensions`, and gets a number if it is taken.
 */
export async function saveNew(
  folder: string,
  asked: string,
  extensions: readonly string[],
  data: Buffer | string,
): Promise<string> {
  const last = visibleText(asked).split(/[/\\]/).at(-1)!;
  const safe = last.replace(/[\s<>:"|?*]+/g, '-').replace(/^[.-]+/, '') || 'page';
  if (Buffer.byteLength(safe) > MAX_NAME_BYTES) {
    throw new Refusal(
      'invalid_input',
      `A file name has at most ${MAX_NAME_BYTES} bytes.`,
      'Give a shorter one.',
    );
  }
  const { name, ext } = parse(
    extensions.includes(extname(safe).toLowerCase()) ? safe : safe + extensions[0],
  );
  let reason = 'the name is taken';
  for (let copy = 1; copy <= MAX_COPIES; copy++) {
    const path = join(folder, copy === 1 ? name + ext : `${name}-${copy}${ext}`);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(path, data, { flag: 'wx', mode: 0o600 });
      return path;
    } catch (error) {
      const { code = 'an unknown error', syscall } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' && syscall === 'open') continue;
      reason = code;
      break;
    }
  }
  throw new Refusal(
    'unavailable',
    `The file could not be saved in ${folder}: ${reason}.`,
    'Try another name, or tell the operator.',
  );
}
