import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { afterAll, describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { makeCertificate } from '../egress/certificate.js';
import { isolations, running, usePreviews } from './stage.js';

const APP = `<h1 style="color: rgb(1, 2, 3); padding: 4px 8px">App</h1>
  <button onclick="fetch('/json')">Json</button> <button onclick="fetch('/html')">Html</button>
  <button onclick="fetch('/mislabelled')">Mislabelled</button>
  <button onclick="console.error('it broke')">Log</button> <button>Nothing</button>
  <button onclick="setTimeout(() => { console.error('too late'); this.append(' over') }, 1500)">Late</button>`;

function answer({ url }, response) {
  const { pathname, searchParams } = new URL(url, 'http://localhost');
  const socket = `const socket = new WebSocket(${JSON.stringify(searchParams.get('to'))} ?? '/');
    say(await new Promise((resolve) => {
      socket.onmessage = ({ data }) => resolve(data);
      socket.onerror = () => resolve('socket failed');
    }))`;
  const [status, type, body] = {
    '/json': [500, 'application/json', '{"error":"no such column"}'],
    '/html': [500, 'text/html', 'Trace <b>markup</b>'],
    '/mislabelled': [500, 'text/plain', '\n<!doctype html><b>markup</b>'],
    '/socket': [200, 'text/html', running(socket)],
  }[pathname] ?? [200, 'text/html', APP];
  response.writeHead(status, { 'content-type': type }).end(body);
}

describe.each(isolations)('with isolation %s', (isolation) => {
  const servers = [];
  const at = {};
  async function listen(host, tls, port = 0) {
    const server = tls ? createTlsServer(tls, answer) : createServer(answer);
    servers.push(server);
    await once(server.listen(port, host), 'listening');
    new WebSocketServer({ server }).on('connection', (socket) => socket.send('hot update'));
    return `${tls ? 'https' : 'http'}://localhost:${server.address().port}`;
  }
  const rig = usePreviews(async ({ workspace }) => {
    const tls = makeCertificate(workspace);
    at.IPv4 = await listen('127.0.0.1');
    at.IPv6 = await listen('::1');
    at.allowedTls = await listen('127.0.0.1', tls);
    at.devTls = await listen('127.0.0.1', tls);
    at.devSocket = await listen('127.0.0.1', tls);
    // Below the ports that the system hands out, so that these are free.
    const base = 24400 + 10 * isolations.indexOf(isolation);
    [at.dev, at.last, at.beyond] = await Promise.all(
      [0, 2, 3].map((n) => listen('127.0.0.1', null, base + n)),
    );
    return [
      ['--isolation', isolation],
      [at.IPv4, at.IPv6, at.allowedTls].map((origin) => ['--allow', origin]),
      [`localhost:${base}-${base + 2}`, at.devTls, at.devSocket].map((origin) => ['--dev', origin]),
    ].flat(2);
  });
  afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));
  const { ok, refused, click, finished } = rig;
  const go = (url) => ok('navigate', { url });

  test.each(['IPv4', 'IPv6'])(
    'an allowed origin on %s alone opens, with its socket',
    async (family) => {
      await go(`${at[family]}/socket`);
      expect(await finished()).toContain('hot update');
    },
  );

  test('a range grants its ports and no other', async () => {
    for (const url of [at.dev, at.last]) expect(await go(url)).toContain('# App');
    await refused('blocked_private', 'navigate', { url: at.beyond });
  });

  test('a self-signed certificate is accepted for a dev origin alone', async () => {
    await go(`${at.devTls}/socket`);
    expect(await finished()).toContain('hot update');
    expect(await refused('navigation_failed', 'navigate', { url: at.allowedTls })).toContain(
      'certificate',
    );
  });

  test.each([
    ['devSocket', 'hot update'],
    ['allowedTls', 'socket failed'],
  ])('wss to %s, which no page has opened: %s', async (name, outcome) => {
    await go(`${at.dev}/socket?to=${at[name].replace('http', 'ws')}`);
    expect(await finished()).toContain(outcome);
  });

  test('a failed API call shows its body, unless that is HTML', async () => {
    await go(at.dev);
    expect(await click('button "Json"')).toContain('/json 500 fetch: {"error":"no such column"}');
    for (const name of ['Html', 'Mislabelled']) {
      expect(await click(`button "${name}"`)).toMatch(new RegExp(`/${name} 500 fetch\n`, 'i'));
    }
    const requests = await ok('network_requests');
    expect(requests).toContain('no such column');
    expect(requests).not.toContain('markup');
  });

  test('an action reports new console errors once', async () => {
    await go(at.dev);
    expect(await click('button "Log"')).toContain('error: it broke');
    expect(await click('button "Nothing"')).not.toContain('it broke');
  });

  test('a wait reports the errors that came meanwhile', async () => {
    await go(at.dev);
    const text = (await click('button "Late"')) + (await ok('wait_for', { text: 'Late over' }));
    expect(text).toContain('error: too late');
  });

  test('styles are shown for a dev origin and a preview', async () => {
    for (const open of [() => go(at.dev), () => rig.show(APP)]) {
      await open();
      const text = await ok('snapshot', { target: 'heading "App"', styles: true });
      expect(text).toMatch(/padding: 4px 8px 4px 8px;.* color: rgb\(1, 2, 3\)/);
    }
  });

  test('an origin that is merely allowed shows none of these', async () => {
    await go(at.IPv4);
    expect(await click('button "Json"')).not.toContain('no such column');
    expect(await click('button "Log"')).not.toContain('it broke');
    expect(await ok('network_requests')).toMatch(/\/json 500 fetch\n/);
    await refused('invalid_input', 'snapshot', { target: 'heading "App"', styles: true });
  });
});
