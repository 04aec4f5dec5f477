import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { rig } from './rig.js';

const FILES = {
  '../outside/index.html': 'SECRET',
  '../way-in': { link: 'work/site' },
  '.cache/index.html': 'SECRET',
  'site/page.html': 'page',
  'site/page.html#1.html': 'literal',
  'site/docs/index.html': 'docs',
  'site/data/a.json': 'SECRET',
  'site/data/json.html': { link: 'a.json' },
  'site/page.txt': { link: 'page.html' },
  'site/out.html': { link: '../../outside/index.html' },
  out: { link: '../outside' },
  cache: { link: '.cache' },
  latest: { link: 'site' },
};

test.each([
  ['site', {}, '/', 'home'],
  ['site/index.html', {}, '/', 'home'],
  ['latest/page.html', {}, '/page.html', 'page'],
  ['../page.html', { cwd: 'site/docs' }, '/page.html', 'page'],
  ['index.html', { cwd: 'site/docs', root: '..' }, '/docs/', 'docs'],
  ['site/docs', { root: '.' }, '/site/docs/', 'docs'],
  ['site/page.html?a=1#/b/.c?d', {}, '/page.html?a=1#/b/.c?d', 'page'],
  ['site#/active', {}, '/#/active', 'home'],
  ['site/page.html#1.html', {}, '/page.html%231.html', 'literal'],
  ['site/page.html#1.html#top', {}, '/page.html%231.html#top', 'literal'],
])('%s with %o opens at %s', async (path, more, target, body) => {
  const { open, get } = await rig(FILES);
  const url = await open(path, more);
  expect(url.href).toBe(url.origin + target);
  expect((await get(url, url.pathname)).body).toBe(body);
});

test('an absolute path and a file URL open', async () => {
  const { open, workspace } = await rig({ 'a b.html': '' });
  const { href } = await open(`${workspace}/a b.html`);
  expect((await open(`${pathToFileURL(`${workspace}/a b.html`)}?q#f`)).href).toBe(`${href}?q#f`);
});

test.each([
  ['../outside/index.html', {}, 'blocked_path', /outside the workspace/],
  ['../outside/absent.html', {}, 'blocked_path', /outside the workspace/],
  ['../way-in/page.html', {}, 'blocked_path', /outside the workspace/],
  ['out/index.html', {}, 'blocked_path', /link is outside the workspace/],
  ['site/out.html', {}, 'blocked_path', /leads out/],
  ['site/page.html', { root: '..' }, 'blocked_path', /root is outside/],
  ['.cache/index.html', {}, 'blocked_path', /dot/],
  ['cache/index.html', {}, 'blocked_path', /dot/],
  ['site/data/a.json', {}, 'blocked_path', /HTML/],
  ['site/data/json.html', {}, 'blocked_path', /HTML/],
  ['site/page.txt', {}, 'blocked_path', /HTML/],
  ['site', { workspace: undefined }, 'blocked_path', /no workspace/],
  ['site', { workspace: '/' }, 'blocked_path', /cannot be a workspace/],
  ['site/absent.html?q', {}, 'not_found', /no such file/],
  ['site/data', {}, 'not_found', /no index.html/],
  ['site/page.html', { root: 'site/docs' }, 'invalid_input', /not inside the root/],
  ['site/page.html', { root: 'site/page.html' }, 'invalid_input', /not inside the root/],
  ['', {}, 'invalid_input', /characters long/],
  ['site/page.html\0', {}, 'invalid_input', /NUL/],
  ['file://other.example/a.html', {}, 'invalid_input', /this machine/],
  ['http://localhost:5173/', {}, 'invalid_input', /web address/],
])('%j with %o is refused as %s', async (path, more, code, cause) => {
  const { open } = await rig(FILES);
  const refusal = { code, message: expect.stringMatching(cause), next: expect.any(String) };
  await expect(open(path, more)).rejects.toMatchObject(refusal);
  expect((await open()).pathname).toBe('/');
});

test('the home folder and those above it are no workspace, but one below it is', async () => {
  const { open, workspace, base } = await rig({ '../home': { link: 'work' } });
  vi.stubEnv('HOME', `${base}/home`);
  onTestFinished(() => vi.unstubAllEnvs());
  const path = `${workspace}/site`;
  for (const folder of [workspace, base, `${base}/home`]) {
    await expect(open(path, { workspace: folder })).rejects.toThrow(/cannot be a workspace/);
  }
  expect((await open(path, { workspace: path })).pathname).toBe('/');
});

test('a workspace works under a hidden folder, and by either name through a link', async () => {
  const files = { '.trees/a/index.html': 'tree', alias: { link: '.trees/a' } };
  const { open, get, workspace } = await rig(files);
  const [real, alias] = [`${workspace}/.trees/a`, `${workspace}/alias`];
  expect((await get(await open('.', { workspace: real }))).body).toBe('tree');
  for (const path of [real, alias]) {
    expect((await get(await open(path, { workspace: alias }))).body).toBe('tree');
  }
});
