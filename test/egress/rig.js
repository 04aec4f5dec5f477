import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { onTestFinished } from 'vitest';
import { EgressProxy } from '../../src/egress/proxy.ts';
import { decideEndpoint } from '../../src/policy/decide.ts';
import { policyOf } from '../policy/policy-of.js';

if (process.env.GLOVEBOX_OFFLINE !== '1') throw new Error('Run this through scripts/offline.sh.');

/** On loopback in the test namespace, and public to the policy. */
export const publicAddress = '11.0.40.1';

/** Starts a server for one test, and keeps the connections that it gets. */
export async function listen(server, host = publicAddress) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { server, sockets, port: server.address().port };
}

export async function startSite(handler = (_, response) => response.end('hello'), host) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  return { ...(await listen(server, host)), requests };
}

/** A server that sends these very bytes to each request, then ends. */
export function startRawSite(bytes) {
  return listen(
    net.createServer((socket) => socket.once('data', () => socket.end(bytes, 'latin1'))),
  );
}

/** A proxy whose resolver is a mock: by default every name has the public address. */
export async function startProxy({ rules = { allow: ['*'] }, settings, lookup, ...options } = {}) {
  const policy = policyOf(rules);
  const [decisions, lookups] = [[], []];
  const proxy = new EgressProxy({
    decide: (endpoint) => decideEndpoint(policy, endpoint),
    settings: { resolve: [], ...settings },
    onDecision: (decision) => decisions.push(decision),
    lookup: async (host) => {
      lookups.push(host);
      return lookup ? lookup(host) : [publicAddress];
    },
    ...options,
  });
  const { server, port } = await listen(net.createServer(), '127.0.0.1');
  proxy.serve(server);
  onTestFinished(() => proxy.close());
  const via = { host: '127.0.0.1', port, agent: false };

  return {
    proxy,
    port,
    decisions,
    lookups,
    /** Each decision in one word or phrase. */
    causes: () => decisions.map(({ verdict, failure }) => failure ?? verdict.code),
    request: (url, more) => http.request({ ...via, path: url, ...more }),
    async fetch(url, { body, ...more } = {}) {
      const [response] = await once(this.request(url, more).end(body), 'response');
      return Object.assign(response, { body: await readAll(response) });
    },
    async tunnel(target, headers) {
      const asking = this.request(target, { method: 'CONNECT', headers }).end();
      const [{ statusCode }, socket, head] = await once(asking, 'connect');
      socket.on('error', () => {}).unshift(head);
      return { statusCode, socket };
    },
    /** Sends bytes, and returns all that comes back until the connection closes. */
    raw(bytes) {
      const socket = net.connect(port, '127.0.0.1');
      socket.write(bytes, 'latin1');
      return readAll(socket);
    },
  };
}

export async function readAll(stream) {
  return Buffer.concat(await stream.toArray()).toString('latin1');
}
