import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { useBrowser } from '../support/site.js';

export const isolations = ['jail', 'proxy'];

/** `useBrowser` with a workspace. `show` writes files to a new folder and previews its index. */
export function usePreviews(flagsFor = () => []) {
  let count = 0;
  const rig = useBrowser(async () => {
    rig.workspace = await realpath(await mkdtemp(join(tmpdir(), 'glovebox-preview-')));
    return ['--workspace', rig.workspace, ...(await flagsFor(rig))];
  });
  afterAll(() => rm(rig.workspace, { recursive: true, force: true }));

  rig.write = async (files, folder = `site${++count}`) => {
    for (const [name, content] of Object.entries(files)) {
      const path = join(rig.workspace, folder, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content);
    }
    return folder;
  };
  rig.show = async (html, files, more) =>
    rig.ok('preview', { path: await rig.write({ 'index.html': html, ...files }), ...more });
  /** The page's text, once its script has said that it is done. */
  rig.finished = async () => {
    await rig.ok('wait_for', { text: 'finished' });
    return rig.ok('snapshot');
  };
  return rig;
}

/** A page that runs the body of an async function, in which `say` adds a line of text. */
export const running = (script) => `<!doctype html><body><script type=module>
  const say = (text) => (document.body.appendChild(document.createElement('p')).textContent = text);
  ${script};
  say('finished');
</script>`;

export const originIn = (text) => /http:\/\/[a-z2-7]{52}\.localhost/.exec(text)[0];
