import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { open, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { Refusal } from '../model/refusal.ts';

/** A live holder keeps touching its lock, so one this old was left by a killed process. */
const STALE_LOCK_MS = 5000;
const LOCK_WAIT_MS = 20_000;
const LOCK_RETRY_MS = 20;

export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (statSync(folder).mode & 0o077) chmodSync(folder, 0o700);
}

export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}

/** Undefined only when there is no such file, so that an unreadable one never counts as empty. */
export function readPrivateFile(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw new Refusal(
      'unavailable',
      `${file} cannot be read (${errorCode(error)}).`,
      'The operator must make it readable again.',
    );
  }
}

/**
 * Replaces a file with what `change` makes of its text, whole or not at all. When `change` returns
 * undefined, the file stays as it is and the result is false.
 */
export async function changePrivateFile(
  file: string,
  change: (text: string | undefined) => Promise<string | undefined> | string | undefined,
): Promise<boolean> {
  let unlock: (() => Promise<void>) | undefined;
  try {
    makePrivateFolder(dirname(file));
    unlock = await lock(file, {
      realpath: false,
      stale: STALE_LOCK_MS,
      retries: { retries: LOCK_WAIT_MS / LOCK_RETRY_MS, factor: 1, minTimeout: LOCK_RETRY_MS },
      // The default ends the process. `replace` notices what a rival wrote.
      onCompromised: () => {},
    });
    await removeDrafts(file);
    for (;;) {
      const before = readPrivateFile(file);
      const after = await change(before);
      if (after === undefined) return false;
      if (await replace(file, before, after)) return true;
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const isLocked = errorCode(error) === 'ELOCKED';
    throw new Refusal(
      'unavailable',
      `${file} cannot be written (${errorCode(error)}), and is unchanged.`,
      isLocked
        ? 'Another Glovebox process is changing it. Try again.'
        : 'The operator must check that its disk has room and can be written to.',
    );
  } finally {
    await unlock?.().catch(() => {});
  }
}

// Not write-file-atomic: it ignores a short write, so a full disk would put half a file in place.
async function replace(file: string, before: string | undefined, after: string): Promise<boolean> {
  const draft = `${file}.${randomUUID()}.draft`;
  try {
    await writeFile(draft, after, { flag: 'wx', mode: 0o600, flush: true });
    // A holder that was suspended for long has lost its lock without knowing.
    if (readPrivateFile(file) !== before) return false;
    renameSync(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  // The change is made by now, and some systems cannot flush a folder.
  await flushFolder(dirname(file)).catch(() => {});
  return true;
}

async function flushFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

/** What killed writers left behind. */
async function removeDrafts(file: string): Promise<void> {
  for (const name of await readdir(dirname(file))) {
    if (name.startsWith(`${basename(file)}.`) && name.endsWith('.draft')) {
      await rm(join(dirname(file), name), { force: true });
    }
  }
}
