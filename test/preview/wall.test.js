import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { makeCertificate } from '../egress/certificate.js';
import { isolations, originIn, running, usePreviews } from './stage.js';

/** Ways for a page's script to reach the server at `url`. */
const MEANS = {
  fetch: 'fetch(url, { mode: "no-cors" }).catch(() => {})',
  image: 'new Image().src = url',
  beacon: 'navigator.sendBeacon(url)',
  WebSocket: 'new WebSocket(url.replace("http", "ws"))',
  preconnect: 'add("link", { rel: "preconnect", href: url.replace("http", "https") })',
  prefetch: 'add("link", { rel: "prefetch", href: url })',
  speculation: `add("script", { type: "speculationrules", text: JSON.stringify({ prefetch: [{ urls: [url] }] }) })`,
  frame: 'add("iframe", { src: url })',
  worker: 'new Worker(URL.createObjectURL(new Blob([`fetch("${url}")`])))',
  WebRTC: `const peer = window.peer = new RTCPeerConnection({ iceServers: [
      { urls: 'turn:' + new URL(url).host + '?transport=tcp', username: 'a', credential: 'b' },
      { urls: 'stun:' + new URL(url).host }] });
    peer.createDataChannel('a');
    await peer.setLocalDescription()`,
};
const reaching = (means, url) =>
  running(`const url = '${url}/';
    const add = (tag, more) => document.body.append(Object.assign(document.createElement(tag), more));
    ${means}`);

describe.each(isolations)('with isolation %s', (isolation) => {
  const services = {};
  const rig = usePreviews(async () => {
    for (const name of Object.keys(MEANS)) {
      const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
      await once(server, 'listening');
      services[name] = {
        server,
        origin: `http://127.0.0.1:${server.address().port}`,
        connections: 0,
      };
      server.on('connection', () => services[name].connections++);
    }
    const origins = Object.values(services).map(({ origin }) => origin);
    // A TURN connection is a tunnel, which the proxy takes for https.
    const grants = origins.flatMap((origin) => ['--dev', new URL(origin).host]);
    return ['--isolation', isolation, '--allow', '*', '--allow', 'http://localhost', ...grants];
  });
  afterAll(() =>
    Object.values(services).forEach(({ server }) => server.close().closeAllConnections()),
  );
  const { ok, refused, show, click } = rig;

  test('a preview reaches no local service that the session may open', async () => {
    const udp = createSocket('udp4').bind(services.WebRTC.server.address().port, '127.0.0.1');
    udp.on('message', () => services.WebRTC.connections++);
    onTestFinished(() => udp.close());
    const reached = () => Object.keys(MEANS).filter((name) => services[name].connections > 0);
    for (const [name, means] of Object.entries(MEANS)) {
      await show(reaching(means, services[name].origin), {}, { session: 'means' });
      await ok('wait_for', { text: 'finished', session: 'means' });
      await sleep(200);
    }
    await ok('close', { session: 'means' });
    expect(reached()).toEqual([]);

    for (const [name, means] of Object.entries(MEANS)) {
      await rig.open(reaching(means, services[name].origin));
      // WebRTC needs a network interface, which the jail lacks; and not every build speculates.
      if ((name === 'WebRTC' && isolation === 'jail') || name === 'speculation') continue;
      // The headless shell, which is the default, never connects ahead.
      if (name === 'preconnect' && /headless/.test(process.env.TEST_BROWSER ?? 'headless'))
        continue;
      await vi.waitFor(() => expect(reached()).toContain(name), 5000);
    }
  });

  test('the origin is served to no other session', async () => {
    const url = originIn(await show('<h1>Mine</h1>'));
    await refused('blocked_private', 'navigate', { url, session: 'other' });
    await ok('preview', { html: `<a href="${url}">Go</a>`, session: 'other' });
    await refused('blocked_host', 'click', { target: 'link "Go"', session: 'other' });
    await ok('close', { session: 'other' });
    expect(await ok('navigate', { url })).toContain('# Mine');
  });

  test("the origin is not served to the session's ordinary tabs", async () => {
    const url = originIn(await show('<h1>Mine</h1>', { 'a.js': 'document.write("script ran")' }));
    const use = `<script src="${url}/a.js"></script><iframe src="${url}"></iframe><img src="${url}/no.png"><a href="${url}">Go</a>`;
    const text = await rig.open(use);
    expect(text).not.toMatch(/script ran|Mine|not served/);
    expect(await refused('blocked_private', 'click', { target: 'link "Go"' })).not.toContain(
      'Mine',
    );
    const path = await rig.write({
      'index.html': '<script src=a.js></script>',
      'a.js': 'document.write("script ran")',
    });
    expect(await ok('preview', { path })).toContain('script ran');
  });

  test.each([
    ['a link', (url) => `<a href="${url}" role=button>Go</a>`],
    ['a script', (url) => `<button onclick="location = '${url}'">Go</button>`],
    ['a new tab', (url) => `<a href="${url}" target=_blank role=button>Go</a>`],
    ['a popup', (url) => `<button onclick="window.open('${url}')">Go</button>`],
    ['a blank popup', (url) => `<button onclick="window.open().location = '${url}'">Go</button>`],
    ['a form', (url) => `<form action="${url}" method=post><button>Go</button></form>`],
    ['a frame', (url) => `<iframe name=f></iframe><a href="${url}" target=f role=button>Go</a>`],
  ])('%s cannot leave the preview, and the address is named', async (name, page) => {
    const url = rig.other.page('<h1>Outside</h1>');
    const visits = () => rig.other.requests.filter((seen) => url.endsWith(seen.url)).length;
    const origin = originIn(await show(page(url)));
    const { text } = await rig.call('click', { target: 'button "Go"' });
    // Chromium tells only the origin of a frame that a policy header refuses.
    expect(text).toContain(name === 'a frame' ? rig.other.origin : url);
    expect(visits()).toBe(0);
    expect(await ok('snapshot')).toContain(origin);

    await rig.open(page(url));
    await click('button "Go"');
    await vi.waitFor(() => expect(visits()).toBe(1));
  });

  test('a page that leaves as it loads is named with the address', async () => {
    const url = rig.other.page('<h1>Outside</h1>');
    const path = await rig.write({
      'index.html': `<h1>Moving</h1><script>location = '${url}'</script>`,
    });
    const { text } = await rig.call('preview', { path });
    expect(text).toContain(`refused: ${url}`);
    expect(text).not.toContain('Outside');
    expect(await show('<h1>Next</h1>')).toContain('# Next');
  });

  test('one preview cannot open another, but can open its own pages in a tab', async () => {
    const url = originIn(await show('<h1>First</h1>'));
    await show(`<a href="${url}">Other</a><a href=b.html target=_blank>Own</a>`, {
      'b.html': '<h1>Second</h1>',
    });
    await refused('blocked_host', 'click', { target: 'link "Other"' });
    expect(await click('link "Own"')).toContain('# Second');
  });
});

// Only a namespace from scripts/offline.sh has addresses that count as public.
describe.runIf(process.env.GLOVEBOX_OFFLINE)('outside files', () => {
  const seen = [];
  function answer({ method, headers, url }, response) {
    seen.push({ line: `${method} ${headers.host}${url}`, ...headers });
    response.setHeader('access-control-allow-origin', '*');
    if (url === '/login') response.setHeader('set-cookie', 'id=secret; SameSite=None; Secure');
    if (url === '/hop') response.writeHead(302, { location: 'http://site.test/landed' });
    response.end(url.endsWith('.js') ? 'document.write("library ran")' : 'hello');
  }
  const server = createServer(answer).on('upgrade', ({ headers }, socket) => {
    seen.push({ line: `UPGRADE ${headers.host}` });
    socket.destroy();
  });
  const secure = createTlsServer(answer);
  const rig = usePreviews(async ({ workspace }) => {
    const { file, key, cert } = makeCertificate(workspace);
    secure.setSecureContext({ key, cert });
    await once(server.listen(80, '11.0.44.1'), 'listening');
    await once(secure.listen(443, '11.0.44.1'), 'listening');
    const names = ['cdn.test', 'site.test'].flatMap((name) => ['--resolve', `${name}=11.0.44.1`]);
    const assets = ['cdn.test', 'https://site.test'].flatMap((rule) => ['--allow-assets', rule]);
    return ['--allow', '*', '--ca-file', file, ...assets, ...names];
  });
  afterAll(() => [server, secure].forEach((each) => each.close().closeAllConnections()));
  const take = () =>
    seen
      .splice(0)
      .map(({ line }) => line)
      .filter((line) => !/favicon/.test(line));

  test('load from asset hosts alone, and the others are named', async () => {
    const page = `<script src=http://cdn.test/a.js></script><img src=http://site.test/a.png><img src=http://cdn.test/hop>`;
    const text = await rig.show(page);
    expect(text).toMatch(/refused hosts: site\.test\n[^]*library ran/);
    expect(text).not.toContain('console errors');
    expect(new Set(take())).toEqual(new Set(['GET cdn.test/a.js', 'GET cdn.test/hop']));
    await rig.open(page);
    expect(take()).toEqual(expect.arrayContaining(['GET site.test/a.png', 'GET site.test/landed']));
  });

  test('load only by GET', async () => {
    const send = `for (const method of ['GET', 'POST', 'PUT', 'OPTIONS', 'HEAD'])
      await fetch('http://cdn.test/' + self.constructor.name, { method }).catch(() => {})`;
    const page = running(`${send};
      const code = ${JSON.stringify(`(async () => { ${send}; postMessage(1) })()`)};
      const worker = new Worker(URL.createObjectURL(new Blob([code])));
      await new Promise((resolve) => (worker.onmessage = resolve));
      await new Promise((resolve) => (new WebSocket('ws://cdn.test').onerror = resolve))`);
    const text = await rig.show(page);
    expect(text + (await rig.ok('wait_for', { text: 'finished' }))).toContain(
      'refused: POST to cdn.test',
    );
    expect(take()).toEqual(['GET cdn.test/Window', 'GET cdn.test/DedicatedWorkerGlobalScope']);
    await rig.open(page);
    await rig.finished();
    expect(take()).toEqual(
      expect.arrayContaining([
        'POST cdn.test/Window',
        'POST cdn.test/DedicatedWorkerGlobalScope',
        'UPGRADE cdn.test',
      ]),
    );
  });

  test("get none of the session's cookies, and no referrer", async () => {
    await rig.ok('navigate', { url: 'https://site.test/login' });
    await rig.ok('navigate', { url: 'https://site.test/again' });
    await rig.show('<script src=https://site.test/b.js></script>');
    const headersOf = (path) => seen.find(({ line }) => line.endsWith(path));
    expect(headersOf('/again').cookie).toBe('id=secret');
    expect(headersOf('/b.js')).not.toHaveProperty('cookie');
    expect(headersOf('/b.js')).not.toHaveProperty('referer');
  });
});
