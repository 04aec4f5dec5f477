import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export const PORTS = { http: 80, https: 443 };

async function listen(server, port, address) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, address), 'listening');
  return async () => {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
}

/**
 * A site on ports 80 and 443. `answer(url, request)` gives a body, nothing for an empty page, or
 * `{ status, headers, body, hints, last }`, where `last` closes the connection.
 */
export async function serveSite(address, tls, answer) {
  const requests = [];
  const handler = (scheme) => async (request, response) => {
    const { method, headers: sent } = request;
    const url = new URL(`${scheme}://${sent[':authority'] ?? sent.host}${request.url}`);
    requests.push({ method, url });
    const given = answer(url, request) ?? '';
    const reply = typeof given === 'string' ? { body: given } : given;
    const { status = 200, headers, body = '', hints = [], last } = reply;
    if (hints.length > 0) {
      response.writeEarlyHints({ link: hints });
      // Chromium drops hints that the answer has caught up with.
      await sleep(300);
    }
    if (last && request.stream) request.stream.session.close();
    else if (last) response.setHeader('connection', 'close');
    response
      .writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers })
      .end(body);
  };
  // Chromium heeds Early Hints only over HTTP/2.
  const secure = createSecureServer({ ...tls, allowHTTP1: true }, handler('https'));
  const closers = await Promise.all([
    listen(createHttpServer(handler('http')), PORTS.http, address),
    listen(secure, PORTS.https, address),
  ]);
  return { requests, close: () => Promise.all(closers.map((close) => close())) };
}

/** Stands outside the wall, and counts the TCP connections and UDP packets that reach it. */
export async function countArrivals(address, port) {
  let arrivals = 0;
  const tcp = createServer((socket) => {
    arrivals++;
    socket.destroy();
  });
  const udp = createSocket('udp4').on('message', () => arrivals++);
  const [closeTcp] = await Promise.all([
    listen(tcp, port, address),
    once(udp.bind(port, address), 'listening'),
  ]);
  return {
    count: () => arrivals,
    close: () => Promise.all([closeTcp(), once(udp.close(), 'close')]),
  };
}
