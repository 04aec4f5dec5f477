import { lchown, lstat, mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { openContained } from '../preview/contained-file.ts';
import { PARTIAL, type Hatch } from './hatch.ts';
import { browserUser } from './nobody.ts';

/** Without a jail, files pass through the throwaway home, and go when it does. */
export function homeHatch(home: string): Hatch {
  const downloads = path.join(home, 'incoming');
  const forms = (id: string) => [id, id + PARTIAL].map((name) => path.join(downloads, name));
  return {
    downloads,
    async *read(id) {
      const file = await openContained(await realpath(home), ['incoming', id], () => true);
      if (file === 'folder') throw new Error('The download is not a file.');
      yield* file.handle.createReadStream();
    },
    async discard(id) {
      await Promise.allSettled(forms(id).map((file) => rm(file, { force: true })));
    },
    async written(id) {
      const found = await Promise.all(forms(id).map((file) => lstat(file).catch(() => undefined)));
      return Math.max(...found.map((stats) => stats?.size ?? 0));
    },
    async stage(folder, name, data) {
      const parent = path.join(home, `upload-${folder}`);
      const file = path.join(parent, name);
      await mkdir(parent, { mode: 0o700 });
      await writeFile(file, data, { flag: 'wx', mode: 0o600 });
      const user = browserUser();
      if (user) for (const made of [file, parent]) await lchown(made, user.uid, user.gid);
      return file;
    },
  };
}
