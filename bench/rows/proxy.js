import { once } from 'node:events';
import { get, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { newMark, race } from '../race.js';

/** A connection is cheap and its time is noisy, so each run makes many. */
const CONNECTIONS_PER_RUN = 50;

async function startProxy({ EgressProxy, compilePolicy, decideEndpoint }, origin) {
  const rules = { allow: [origin], allowPrivate: [], allowAssets: [], dev: [], block: [] };
  const policy = compilePolicy(rules);
  const proxy = new EgressProxy({
    decide: (endpoint) => decideEndpoint(policy, endpoint),
    settings: { resolve: [] },
    onDecision() {},
  });
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  proxy.serve(listener);
  return { port: listener.address().port, close: () => proxy.close() };
}

/** A tunnel, as every HTTPS connection takes. */
async function tunnel(port, path) {
  const asking = request({ host: '127.0.0.1', port, method: 'CONNECT', path, agent: false });
  const [, socket] = await once(asking.end(), 'connect');
  return socket;
}

async function timeConnection(dial, url, mark) {
  const start = performance.now();
  const socket = await dial();
  const [response] = await once(get(url, { createConnection: () => socket }), 'response');
  const body = await text(response);
  const value = performance.now() - start;
  socket.destroy();
  return { value, right: body.includes(mark) };
}

export const proxyRow = {
  id: 'proxy',
  async measure({ field, source, site, runs }) {
    if (field.tools.every((tool) => tool.isPeer)) return [];
    const { host, hostname, port } = new URL(site.origin);
    const proxy = await startProxy(source, site.origin);
    const ways = [
      { id: 'glovebox', dial: () => tunnel(proxy.port, host) },
      { id: 'bare', dial: () => connect(port, hostname) },
    ];
    const cells = await race(ways, runs * CONNECTIONS_PER_RUN, ({ dial }) => {
      const mark = newMark();
      return timeConnection(dial, site.url('small', mark), mark);
    }).finally(proxy.close);
    const label = 'a connection and a request through the proxy';
    return [{ label, unit: 'ms', cells: cells(), targets: [{ of: 'bare', plus: 1 }] }];
  },
};
