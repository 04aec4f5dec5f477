import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { gloveboxPaths } from './paths.ts';
import { refuse } from './values.ts';

/** A folder whose files leave the machine or reach a page: it must exist, and be a narrow one. */
export function checkSharedFolder(folder: string, role: string, next: string): string {
  let real: string;
  try {
    real = realpathSync(folder);
  } catch {
    refuse(`${folder} does not exist or cannot be read.`, next);
  }
  const found = statSync(real);
  if (!found.isDirectory()) refuse(`${folder} is not a folder.`, next);
  const home = statSync(homedir(), { throwIfNoEntry: false });
  if (real === dirname(real) || (found.dev === home?.dev && found.ino === home.ino)) {
    refuse(`The root and home folders cannot be the ${role}.`, next);
  }
  return folder;
}

/** Keeps downloads, the vault and the user's whole home out of reach of an upload. */
export function checkUploadsApart(uploadDir: string, downloadDir: string | undefined): void {
  const next = 'Give uploads a folder of their own.';
  const uploads = realPlace(uploadDir);
  if (contains(uploads, realPlace(homedir()))) {
    refuse(`The upload folder ${uploadDir} holds your home folder.`, next);
  }
  const { downloads, ...own } = gloveboxPaths();
  const others = [
    ...[downloadDir ?? [], downloads].flat().map((path) => ({ path, role: 'the download folder' })),
    ...Object.values(own).map((path) => ({ path, role: "Glovebox's own folder" })),
  ];
  for (const { path, role } of others) {
    const other = realPlace(path);
    if (contains(uploads, other) || contains(other, uploads)) {
      refuse(`The upload folder ${uploadDir} overlaps ${role} ${path}.`, next);
    }
  }
}

/** Where a folder is, or will be once it is made, with every link on the way resolved. */
function realPlace(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPlace(dirname(path)), basename(path));
  }
}

function contains(outer: string, inner: string): boolean {
  return join(inner, sep).startsWith(join(outer, sep));
}
