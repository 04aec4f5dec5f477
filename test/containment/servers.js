import { createServer as createHttpServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen, send } from '../../src/ops/probes/servers.ts';

export const PORTS = { http: 80, https: 443 };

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
    const reply = answer(url, request);
    const { hints = [], last } = reply ?? {};
    if (hints.length > 0) {
      response.writeEarlyHints({ link: hints });
      // Chromium drops hints that the answer has caught up with.
      await sleep(300);
    }
    if (last && request.stream) request.stream.session.close();
    else if (last) response.setHeader('connection', 'close');
    send(response, reply);
  };
  // Chromium heeds Early Hints only over HTTP/2.
  const secure = createSecureServer({ ...tls, allowHTTP1: true }, handler('https'));
  const listeners = await Promise.all([
    listen(createHttpServer(handler('http')), PORTS.http, address),
    listen(secure, PORTS.https, address),
  ]);
  return { requests, close: () => Promise.all(listeners.map(({ close }) => close())) };
}
