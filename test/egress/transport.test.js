import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { listen, publicAddress, readAll, startProxy, startRawSite, startSite } from './rig.js';

const hangUp = { code: 'ECONNRESET' };
const echo = async (request, response) => response.end(await readAll(request), 'latin1');
const at = ({ port }, path = '/') => `http://site.test:${port}${path}`;
const upgradeTo = (site) =>
  `GET ${at(site)} HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n`;

test('request headers keep their case and duplicates, less those for one hop', async () => {
  const site = await startSite();
  const kept = ['X-CaSe', 'a', 'x-case', 'caf\xe9'];
  const hop = ['Connection', 'X-Hop', 'X-Hop', '1', 'Proxy-Connection', 'keep-alive', 'TE', 'gzip'];
  await (await startProxy()).fetch(at(site, '//a/../b?c=%2f'), { headers: [...kept, ...hop] });
  expect(site.requests[0]).toMatchObject({
    url: '//a/../b?c=%2f',
    rawHeaders: ['Host', `site.test:${site.port}`, ...kept, 'Connection', 'keep-alive'],
  });
});

test.each(['', 'body'])('response headers keep their bytes, with the body %j', async (body) => {
  const name = Buffer.from('attachment; filename="报告.pdf"').toString('latin1');
  const kept = `Set-Cookie: a=1\r\nset-cookie: b=2\r\nContent-Disposition: ${name}\r\n`;
  const length = `Content-Length: ${body.length}\r\n`;
  const site = await startRawSite(
    `HTTP/1.1 299 Fine\r\n${length}${kept}Keep-Alive: max=1\r\n\r\n${body}`,
  );
  const answer = await (
    await startProxy()
  ).raw(`GET ${at(site)} HTTP/1.1\r\nConnection: close\r\n\r\n`);
  expect(answer).toBe(`HTTP/1.1 299 Fine\r\n${kept}${length}Connection: close\r\n\r\n${body}`);
});

test.each([
  ['bare line feeds', 'HTTP/1.0 200 OK\nContent-Type: text/plain\n\nhi'],
  ['early hints', 'HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\nhi'],
  ['a huge header', `HTTP/1.1 200 OK\r\nX: ${'x'.repeat(100_000)}\r\n\r\nhi`],
  [
    'a length beside chunks',
    'HTTP/1.1 200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n',
  ],
  ['bytes past its length', 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi there'],
])('an answer with %s gets through', async (_, bytes) => {
  const site = await startRawSite(bytes);
  expect((await (await startProxy()).fetch(at(site), { maxHeaderSize: 1e6 })).body).toBe('hi');
});

test('bodies go both ways, with a length, in chunks or empty', async () => {
  const [site, proxy] = [await startSite(echo), await startProxy()];
  const body = 'x'.repeat(3e6);
  for (const headers of [{}, { 'Transfer-Encoding': 'chunked' }, { Expect: '100-continue' }]) {
    expect((await proxy.fetch(at(site), { method: 'POST', headers, body })).body === body).toBe(
      true,
    );
  }
  await proxy.raw(`PATCH ${at(site)} HTTP/1.1\r\nConnection: close\r\n\r\n`);
  expect(site.requests.at(-1).headers['content-length']).toBe('0');
  expect((await proxy.fetch(at(site), { method: 'HEAD' })).statusCode).toBe(200);
});

test("a stream's headers and events arrive as they are sent, and leaving ends it", async () => {
  let stream;
  const site = await startSite((_, response) => (stream = response).flushHeaders());
  const [response] = await once((await startProxy()).request(at(site)).end(), 'response');
  stream.write('event');
  expect(String(await once(response, 'data'))).toBe('event');
  response.destroy();
  await once(stream, 'close');
});

test.each(['plain', 'tunnel'])('a %s reader that stalls holds the sender back', async (kind) => {
  const [chunk, total] = [Buffer.alloc(1 << 20), 96];
  let sent = 0;
  const site = await startSite(async (_, response) => {
    for (; sent < total; sent++) if (!response.write(chunk)) await once(response, 'drain');
    response.end();
  });
  const proxy = await startProxy();
  const reader =
    kind === 'plain'
      ? (await once(proxy.request(at(site)).end(), 'response'))[0]
      : (await proxy.tunnel(`site.test:${site.port}`)).socket;
  if (kind === 'tunnel') reader.write('GET / HTTP/1.0\r\n\r\n');
  await vi.waitFor(() => expect(sent).toBeGreaterThan(0));
  for (let seen = -1; seen !== sent; await sleep(150)) seen = sent;
  expect(sent).toBeLessThan(total);
  let received = 0;
  for await (const { length } of reader) received += length;
  expect(received).toBeGreaterThanOrEqual(total * chunk.length);
});

test('a connection is kept alive, and one gone stale is replaced unseen', async () => {
  const site = await startSite(({ url, socket }, response) =>
    url === '/stale' && socket === site.sockets[0] ? socket.destroy() : response.end('hello'),
  );
  const proxy = await startProxy();
  for (const path of ['/a', '/b', '/c']) await proxy.fetch(at(site, path));
  expect([site.sockets.length, proxy.lookups.length]).toEqual([1, 1]);
  expect((await proxy.fetch(at(site, '/stale'))).body).toBe('hello');
  expect([site.sockets.length, proxy.decisions]).toEqual([2, []]);
});

test('a POST never meets a stale connection, and is never sent twice', async () => {
  const site = await startSite(({ method, socket }, response) =>
    method === 'POST' ? socket.destroy() : response.end(),
  );
  const proxy = await startProxy();
  await proxy.fetch(at(site));
  await expect(proxy.fetch(at(site), { method: 'POST' })).rejects.toMatchObject(hangUp);
  expect([site.requests.length, site.sockets.length]).toEqual([2, 2]);
  expect(proxy.causes()).toEqual(['connection closed without an answer']);
});

test('the next checked address is tried when one fails', async () => {
  const site = await startSite();
  const proxy = await startProxy({ lookup: () => ['11.0.40.2', publicAddress] });
  expect((await proxy.fetch(at(site))).body).toBe('hello');
});

test.each([
  ['name not found', () => Promise.reject(Object.assign(new Error(), { code: 'ENOTFOUND' }))],
  ['name not found', () => []],
  ['timed out', () => new Promise(() => {})],
  ['connection refused', () => ['11.0.40.2', '11.0.40.3']],
])('%s is a network error, with its cause reported', async (failure, lookup) => {
  const site = await startSite();
  const proxy = await startProxy({
    lookup,
    connectTimeoutMs: failure === 'timed out' ? 20 : undefined,
  });
  await expect(proxy.fetch(at(site))).rejects.toMatchObject(hangUp);
  expect((await proxy.tunnel(`site.test:${site.port}`)).statusCode).toBe(502);
  const decision = { host: 'site.test', port: site.port, verdict: { allowed: true }, failure };
  expect(proxy.decisions).toMatchObject([decision, decision]);
});

test.each([
  ['SSH-2.0-server\r\n', /not valid HTTP/],
  ['HTTP/1.1 099 Odd\r\n\r\n', /not valid HTTP/],
  ['HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\n\r\n', /credentials/],
  ['HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n', /switched/],
])('the answer %j is a network error', async (bytes, cause) => {
  const [site, proxy] = [await startRawSite(bytes), await startProxy()];
  await expect(proxy.fetch(at(site))).rejects.toMatchObject(hangUp);
  expect(proxy.causes()).toEqual([expect.stringMatching(cause)]);
});

test('an answer that breaks off does not look complete', async () => {
  const site = await startRawSite(
    'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n',
  );
  await expect((await startProxy()).fetch(at(site))).rejects.toMatchObject(hangUp);
});

test('a tunnel carries early bytes, and lets each side finish by itself', async () => {
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    socket
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => socket.end(`got ${chunks.join('')}`));
  });
  const [site, proxy] = [await listen(server), await startProxy()];
  const socket = net
    .connect(proxy.port, '127.0.0.1')
    .end(`CONNECT site.test:${site.port} HTTP/1.1\r\n\r\nearly`);
  expect(await readAll(socket)).toMatch(/^HTTP\/1.1 200 .*\r\n\r\ngot early$/);
});

test('a WebSocket works through a tunnel and as an upgrade', async () => {
  const [site, proxy] = [await startSite(), await startProxy()];
  new WebSocketServer({ server: site.server }).on('connection', (peer) =>
    peer.on('message', (message) => peer.send(`${message}!`)),
  );
  const { socket } = await proxy.tunnel(`site.test:${site.port}`);
  const finishRequest = (request) => Object.assign(request, { path: at(site) }).end();
  for (const options of [{ createConnection: () => socket }, { finishRequest }]) {
    const client = new WebSocket(`ws://127.0.0.1:${proxy.port}`, options);
    await once(client, 'open');
    client.send('hi');
    expect(String((await once(client, 'message'))[0])).toBe('hi!');
    client.close();
    await once(client, 'close');
  }
});

test('a declined upgrade gets its answer, and no open line to the server', async () => {
  const site = await startSite((_, response) => response.writeHead(401).end('x'.repeat(1e6)));
  const answer = await (
    await startProxy()
  ).raw(`${upgradeTo(site)}GET / HTTP/1.1\r\nHost: bad.test\r\n\r\n`);
  expect(answer.slice(0, 12)).toBe('HTTP/1.1 401');
  expect(answer.length).toBeGreaterThan(1e6);
  expect(site.requests).toHaveLength(1);
});

test('an upload that the server turns down early can still finish', async () => {
  const server = net.createServer((socket) =>
    socket.once('data', () =>
      socket.pause().write('HTTP/1.1 413 Big\r\nContent-Length: 0\r\n\r\n'),
    ),
  );
  const [site, proxy] = [await listen(server), await startProxy()];
  const socket = net.connect(proxy.port, '127.0.0.1');
  socket.write(`POST ${at(site)} HTTP/1.1\r\nContent-Length: ${5e7}\r\n\r\n`);
  await new Promise((resolve) => socket.write(Buffer.alloc(5e7), resolve));
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413/);
  socket.destroy();
});
