import { createHash } from 'node:crypto';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gloveboxPaths } from '../config/paths.ts';

/** One empty file for each download ever released, named by its hash, so that brokers need no lock. */
function folder(): string {
  return join(gloveboxPaths().state, 'downloaded');
}

export function sha256Of(data: Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

export async function recordDownload(sha256: string): Promise<void> {
  await mkdir(folder(), { recursive: true, mode: 0o700 });
  await writeFile(join(folder(), sha256), '', { mode: 0o600 });
}

/** Rejects if the record cannot be read. */
export async function wasDownloaded(sha256: string): Promise<boolean> {
  return stat(join(folder(), sha256)).then(
    () => true,
    (error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? false : Promise.reject(error)),
  );
}
