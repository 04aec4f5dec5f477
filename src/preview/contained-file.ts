import { constants, type Stats } from 'node:fs';
import { open, readlink, realpath, stat, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { checkSegments, segmentsUnder } from './site-path.ts';
import { fromSystemError, isMissing, Unserved } from './unserved.ts';
import { isWebContent } from './web-content.ts';

/** An open file that passed every check. Whoever receives it closes `handle`. */
export interface ContainedFile {
  handle: FileHandle;
  size: number;
  path: string;
  realPath: string;
}

// Without these, opening a FIFO waits for a writer, and a terminal could become ours.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

/**
 * Opens a file under `root`, which must be a real path. The checks are made on the open
 * descriptor, so a link that is swapped meanwhile cannot change what they were about.
 */
export async function openContained(
  root: string,
  segments: string[],
  accepts: (path: string) => boolean = isWebContent,
): Promise<ContainedFile | 'folder'> {
  const path = join(root, ...segments);
  let handle: FileHandle | undefined;
  try {
    handle = await open(path, OPEN_FLAGS);
    const stats = await handle.stat();
    const realPath = await realPathOf(handle, stats, path);
    const realSegments = segmentsUnder(root, realPath);
    if (!realSegments) throw new Unserved('outside');
    checkSegments(realSegments);
    if (stats.isDirectory()) {
      await handle.close();
      return 'folder';
    }
    if (!stats.isFile()) throw new Unserved('not_regular');
    if (!accepts(path) || !accepts(realPath)) throw new Unserved('not_web');
    return { handle, size: stats.size, path, realPath };
  } catch (error) {
    await handle?.close();
    throw fromSystemError(error);
  }
}

/** Opens the page that stands for a folder. */
export async function openIndex(root: string, segments: string[]): Promise<ContainedFile> {
  const index = await openContained(root, [...segments, 'index.html']).catch((error: unknown) => {
    throw isMissing(error) ? new Unserved('no_index') : error;
  });
  if (index === 'folder') throw new Unserved('no_index');
  return index;
}

async function realPathOf(handle: FileHandle, opened: Stats, path: string): Promise<string> {
  if (process.platform === 'linux') {
    const realPath = await readlink(`/proc/self/fd/${handle.fd}`);
    // An editor that saves by renaming may have replaced the file since it was opened.
    return realPath.replace(/ \(deleted\)$/, '');
  }
  // Elsewhere Node cannot ask a descriptor for its path, so the path must lead to the same file.
  const realPath = await realpath(path);
  const found = await stat(realPath);
  if (found.dev !== opened.dev || found.ino !== opened.ino) throw new Unserved('unreadable');
  return realPath;
}
