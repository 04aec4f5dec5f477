import { dirname } from 'node:path';
import { openContained, openIndex, type ContainedFile } from './contained-file.ts';
import type { Site } from './respond.ts';
import { formatPathname, segmentsUnder, type SitePath } from './site-path.ts';
import { isMissing, Unserved } from './unserved.ts';

/** Both are real paths, and `root` is inside `workspace`. */
export interface Folder {
  workspace: string;
  root: string;
}

/** Finds files under a root the way static hosts do. */
export function folderSite(folder: Folder): Site {
  return async (path) => {
    try {
      return await find(folder.root, path);
    } catch (error) {
      if (!isMissing(error)) throw error;
      return (await findCleanUrl(folder.root, path)) ?? (await explainMissing(folder, path));
    }
  };
}

async function find(root: string, { segments, asFolder }: SitePath) {
  const found = await openContained(root, segments);
  if (found !== 'folder') {
    if (!asFolder) return found;
    await found.handle.close();
    throw new Unserved('missing');
  }
  if (asFolder) return openIndex(root, segments);
  // A site exported as "blog.html" beside "blog/post.html" means the former by "/blog".
  const page = await findCleanUrl(root, { segments, asFolder });
  return page ?? { redirect: formatPathname({ segments, asFolder: true }) };
}

/** Site generators link to "about.html" as "/about". */
async function findCleanUrl(root: string, { segments, asFolder }: SitePath) {
  return asFolder ? undefined : openIfServed(root, segments.with(-1, `${segments.at(-1)}.html`));
}

/** A browser asks for "../assets/x.css" as "/assets/x.css", so only a look above the root can tell. */
async function explainMissing({ workspace, root }: Folder, { segments }: SitePath): Promise<never> {
  let above = root;
  for (let levels = 1; levels <= segmentsUnder(workspace, root)!.length; levels++) {
    above = dirname(above);
    const file = await openIfServed(above, segments);
    if (!file) continue;
    await file.handle.close();
    const distance = levels === 1 ? 'one folder' : `${levels} folders`;
    throw new Unserved(
      'missing',
      `It exists ${distance} above the root: preview again with that folder as root.`,
    );
  }
  throw new Unserved('missing');
}

async function openIfServed(root: string, segments: string[]): Promise<ContainedFile | undefined> {
  const found = await openContained(root, segments).catch(() => undefined);
  return found === 'folder' ? undefined : found;
}
