import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, expect, test } from 'vitest';
import { makeCertificate } from './certificate.js';
import { listen, publicAddress, readAll, startProxy, startSite } from './rig.js';

const folder = mkdtempSync(join(tmpdir(), 'glovebox-egress-'));
const { key, cert, file: caFile } = makeCertificate(folder);
afterAll(() => rmSync(folder, { recursive: true }));

/** A company's proxy, which answers plain requests itself and tunnels to the public address. */
async function startUpstream(scheme = 'http', password = 'p%40ss') {
  const seen = [];
  const admits = ({ method, url, headers }) => {
    seen.push(`${method} ${url}`);
    return headers['proxy-authorization'] === `Basic ${btoa('ann:p@ss')}`;
  };
  const server = scheme === 'https' ? https.createServer({ key, cert }) : http.createServer();
  server.on('request', (request, response) =>
    response.writeHead(admits(request) ? 200 : 407).end('relayed'),
  );
  server.on('connect', (request, socket) => {
    if (!admits(request)) return socket.end('HTTP/1.1 407 Who\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = net.connect(Number(request.url.split(':').at(-1)), publicAddress);
    socket.pipe(onward.on('error', () => {})).pipe(socket);
  });
  const { port, sockets } = await listen(server, '127.0.0.1');
  return { seen, sockets, upstreamProxy: `${scheme}://ann:${password}@localhost:${port}` };
}

async function fetchSecurely(proxy) {
  const { port } = await listen(
    https.createServer({ key, cert }, (_, response) => response.end('secure')),
  );
  const { socket } = await proxy.tunnel(`site.test:${port}`);
  const secure = tls.connect({ socket, ca: cert, servername: 'site.test' });
  await once(secure, 'secureConnect');
  secure.write('GET / HTTP/1.0\r\n\r\n');
  return readAll(secure);
}

test('TLS passes through a tunnel unopened', async () => {
  expect(await fetchSecurely(await startProxy())).toMatch(/secure$/);
});

test.each(['http', 'https'])(
  'an %s upstream proxy carries all, and does the DNS',
  async (scheme) => {
    const { seen, upstreamProxy } = await startUpstream(scheme);
    const proxy = await startProxy({ settings: { upstreamProxy, caFile } });
    expect((await proxy.fetch('http://site.test/a?b')).body).toBe('relayed');
    expect(await fetchSecurely(proxy)).toMatch(/secure$/);
    expect(seen).toEqual([
      'GET http://site.test/a?b',
      expect.stringMatching(/^CONNECT site\.test:/),
    ]);
    expect(proxy.lookups).toEqual([]);
  },
);

test('what is refused never reaches it, and loopback grants go direct', async () => {
  const { sockets, upstreamProxy } = await startUpstream();
  const { port } = await startSite(undefined, '127.0.0.1');
  const proxy = await startProxy({
    rules: { allow: ['site.test'], dev: [`localhost:${port}`] },
    settings: { upstreamProxy, resolve: ['inner.site.test=127.0.0.1'] },
  });
  await expect(proxy.fetch('http://other.test/')).rejects.toThrow();
  await expect(proxy.fetch('http://inner.site.test/')).rejects.toThrow();
  expect(proxy.causes()).toEqual(['blocked_host', 'blocked_private']);
  expect((await proxy.fetch(`http://localhost:${port}/`)).body).toBe('hello');
  expect(sockets).toEqual([]);
});

test('an overridden address is the one that it is asked for', async () => {
  const { seen, upstreamProxy } = await startUpstream();
  const { port, requests } = await startSite();
  const proxy = await startProxy({
    settings: { upstreamProxy, resolve: [`site.test=${publicAddress}`] },
  });
  expect((await proxy.fetch(`http://site.test:${port}/`)).body).toBe('hello');
  expect(seen).toEqual([`CONNECT ${publicAddress}:${port}`]);
  expect(requests[0].headers).toEqual({ host: `site.test:${port}`, connection: 'keep-alive' });
});

test.each([
  ['http', 'hunter2', 'a proxy on the way wants other credentials'],
  ['https', 'p%40ss', 'the upstream proxy cannot be reached: certificate not trusted'],
])(
  'a failing %s upstream proxy is named, without its password',
  async (scheme, password, cause) => {
    const { upstreamProxy } = await startUpstream(scheme, password);
    const proxy = await startProxy({ settings: { upstreamProxy } });
    await expect(proxy.fetch('http://site.test/')).rejects.toMatchObject({ code: 'ECONNRESET' });
    expect((await proxy.tunnel('site.test:443')).statusCode).toBe(502);
    expect(proxy.causes()).toEqual([cause, cause]);
  },
);

test('a silent upstream proxy times out', async () => {
  const { port } = await listen(net.createServer(), '127.0.0.1');
  const settings = { upstreamProxy: `http://127.0.0.1:${port}` };
  const proxy = await startProxy({ settings, connectTimeoutMs: 100 });
  expect((await proxy.tunnel('site.test:443')).statusCode).toBe(502);
  expect(proxy.causes()).toEqual([expect.stringContaining('timed out')]);
});
