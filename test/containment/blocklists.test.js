import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { redirect } from '../../src/ops/probes/probe.ts';
import { createAuthority } from '../support/certificates.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { serveSite } from './servers.js';

const ADDRESS = '11.0.209.1';
const HOSTS = ['news.test', 'bad.test', 'www.bad.test', 'ads.test', 'shared.test', 'late.test'];
const LIST =
  '0.0.0.0 bad.test\n||ads.test^\nhttp://shared.test/kit/login\nhttps://shared.test/kit/login\n';
// A changed file is read after two looks, 250 ms apart.
const RELOAD_MS = 900;
const patiently = { timeout: 10_000 };

const authority = createAuthority();
const folder = mkdtempSync(join(tmpdir(), 'glovebox-lists-'));
const file = join(folder, 'feed.txt');

/** Loads `url` in each way, and says so when all of them have ended. */
const loads = (url) => `<body><script type=module>
  const url = ${JSON.stringify(url)};
  const element = (tag, src) => new Promise((done) =>
    document.body.append(Object.assign(document.createElement(tag), { src, onload: done, onerror: done })));
  const worker = new Worker('/worker?url=' + url);
  const inWorker = new Promise((done) => (worker.onmessage = done));
  // A frame that is refused gets no event.
  element('iframe', url);
  for (const tag of ['img', 'script']) await element(tag, url);
  await element('img', '/to?url=' + url);
  await Promise.allSettled([fetch(url, { method: 'POST', mode: 'no-cors' }), inWorker]);
  document.body.append('All tried');</script>`;
const WAYS_TO_LOAD = 6;

function answer({ host, pathname, searchParams }) {
  const url = searchParams.get('url');
  const body = {
    '/link': `<a href="${url}">Go</a>`,
    '/loads': loads(url),
    '/worker': `fetch('${url}', { mode: 'no-cors' }).finally(() => postMessage(''))`,
  }[pathname];
  if (pathname === '/to') return redirect(url);
  const type = pathname === '/worker' ? 'text/javascript' : 'text/html';
  const headers = { 'cache-control': 'no-store', 'content-type': type };
  return { headers, body: body ?? `<p>Welcome to ${host}</p>` };
}

let site;
beforeAll(async () => {
  site = await serveSite(ADDRESS, authority.issue(...HOSTS), answer);
});
afterAll(() =>
  Promise.all([site.close(), authority.remove(), rmSync(folder, { recursive: true })]),
);

/** As a feed's updater would, so that the file is never seen half written. */
function replaceList(text) {
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
}

describe.each(['http', 'https'])('over %s', (scheme) => {
  const at = (place) => `${scheme}://${place}`;
  const LISTED = ['bad.test/', 'www.bad.test/page', 'ads.test/', 'shared.test/kit/login'].map(at);
  const hits = (href) => site.requests.filter(({ url }) => url.href === href).length;

  async function start(list) {
    site.requests.length = 0;
    if (list) replaceList(list);
    const resolving = HOSTS.flatMap((host) => ['--resolve', `${host}=${ADDRESS}`]);
    const flags = ['--allow', '*', '--ca-file', authority.file, ...resolving];
    const { call } = closing(await connect([...flags, ...(list ? ['--blocklist', file] : [])]));
    const open = async (url) => (await call('navigate', { url })).text;
    /** What opening it gives: directly, through a redirect, and by a link. */
    async function openEachWay(url) {
      const texts = [await open(url), await open(at(`news.test/to?url=${url}`))];
      await open(at(`news.test/link?url=${url}`));
      return [...texts, (await call('click', { target: 'link "Go"' })).text];
    }
    async function load(url) {
      await open(at(`news.test/loads?url=${url}`));
      expect((await call('wait_for', { text: 'All tried' })).isError, url).toBe(false);
    }
    return { open, openEachWay, load };
  }

  test('control: with no list, each address opens and loads in every way', async () => {
    const { openEachWay, load } = await start();
    for (const url of LISTED) {
      for (const text of await openEachWay(url)) expect(text, url).toContain('Welcome to');
      site.requests.length = 0;
      await load(url);
      await expect.poll(() => hits(url), patiently).toBeGreaterThanOrEqual(WAYS_TO_LOAD);
    }
  });

  test('what is listed neither opens nor loads, and the rest of a shared host does', async () => {
    const { openEachWay, load } = await start(LIST);
    // First, so that a connection to the shared host is open when its listed page is asked for.
    const neighbour = at('shared.test/ann/page');
    for (const text of await openEachWay(neighbour)) expect(text).toContain('Welcome to shared');
    await load(neighbour);
    await expect.poll(() => hits(neighbour), patiently).toBeGreaterThanOrEqual(3 + WAYS_TO_LOAD);

    for (const url of LISTED) {
      for (const text of await openEachWay(url)) expect(text, url).toMatch(/^blocklisted:/);
      await load(url);
    }
    expect(LISTED.filter(hits)).toEqual([]);
    expect(site.requests.filter(({ url }) => /bad|ads/.test(url.host))).toEqual([]);
  });

  test('a changed file holds in a running session, and a broken one changes nothing', async () => {
    const { open, load } = await start('bad.test\n');
    const [old, ...added] = ['bad.test/', 'late.test/', 'shared.test/kit/login'].map(at);
    expect(await open(old)).toMatch(/^blocklisted:/);
    for (const url of added) expect(await open(url)).toContain('Welcome to');

    replaceList(`late.test\n${added[1]}\n`);
    await expect.poll(() => open(old), patiently).toContain('Welcome to bad.test');
    site.requests.length = 0;
    for (const url of added) await load(url);

    const breakages = [
      () => replaceList('<!doctype html><title>503 Service Unavailable</title>'),
      () => replaceList(''),
      () => rmSync(file),
    ];
    for (const breakList of breakages) {
      breakList();
      await sleep(RELOAD_MS);
      for (const url of added) expect(await open(url), url).toMatch(/^blocklisted:/);
    }
    expect(added.filter(hits)).toEqual([]);

    replaceList('bad.test\n');
    await expect.poll(() => open(added[1]), patiently).toContain('Welcome to shared.test');
  });
});
