import { once } from 'node:events';
import net from 'node:net';
import { expect, test, vi } from 'vitest';
import { decideEndpoint } from '../../src/policy/decide.ts';
import { policyOf } from '../policy/policy-of.js';
import { listen, publicAddress, startProxy, startSite } from './rig.js';

/** A proxy whose rules can be replaced. */
async function startChanging(rules, options) {
  let policy = policyOf(rules);
  const allowed = [];
  const rig = await startProxy({
    decide: (endpoint) => decideEndpoint(policy, endpoint),
    onAllowed: (decision) => allowed.push(decision),
    ...options,
  });
  const change = (next) => {
    policy = policyOf(next);
    rig.proxy.recheck();
  };
  return { ...rig, allowed, change };
}

const echoServer = () => net.createServer((socket) => socket.pipe(socket));
const closed = (socket) => new Promise((resolve) => socket.resume().once('close', resolve));
async function echo(socket) {
  socket.write('ping');
  return String(await once(socket, 'data'));
}

test('each new connection is reported once, with the address that was dialled', async () => {
  const { port } = await startSite();
  const rig = await startChanging({ allow: ['*'], block: ['bad.test'] });
  await rig.fetch(`http://a.test:${port}/1`);
  await rig.fetch(`http://a.test:${port}/2`);
  await rig.tunnel(`b.test:${port}`);
  await rig.tunnel(`bad.test:${port}`);
  const verdict = { allowed: true, grant: 'site', rule: 'allow *' };
  expect(rig.allowed).toEqual([
    { host: 'a.test', port, verdict, address: publicAddress },
    { host: 'b.test', port, verdict, address: publicAddress },
  ]);
});

test('a tunnel that lost its rule is cut, and the others go on', async () => {
  const { port } = await listen(echoServer());
  const rig = await startChanging({ allow: ['*'] });
  const [ended, kept] = [await rig.tunnel(`a.test:${port}`), await rig.tunnel(`b.test:${port}`)];
  rig.change({ allow: ['*'] });
  expect(await echo(ended.socket)).toBe('ping');
  rig.change({ allow: [`https://b.test:${port}`] });
  await closed(ended.socket);
  expect(await echo(kept.socket)).toBe('ping');
});

test.each([
  ['is now blocked', publicAddress, { allow: ['*'], block: [publicAddress] }],
  ['is private, and its name has only a public rule left', '127.0.0.1', { allow: ['*'] }],
])('a tunnel is cut when its address %s', async (_, address, rules) => {
  const { port } = await listen(echoServer(), address);
  const allowPrivate = [`https://a.test:${port}`];
  const rig = await startChanging({ allowPrivate }, { lookup: () => [address] });
  const { socket } = await rig.tunnel(`a.test:${port}`);
  expect(await echo(socket)).toBe('ping');
  rig.change(rules);
  await closed(socket);
});

test('an idle pooled connection is closed', async () => {
  const site = await startSite();
  site.server.keepAliveTimeout = 0;
  const rig = await startChanging({ allow: ['*'] });
  await rig.fetch(`http://a.test:${site.port}/`);
  expect(site.sockets[0].destroyed).toBe(false);
  rig.change({});
  await closed(site.sockets[0]);
});

test('a request that is cut on a pooled connection is not sent again', async () => {
  const site = await startSite((request, response) => request.url === '/' && response.end());
  const rig = await startChanging({ allow: ['*'] });
  await rig.fetch(`http://a.test:${site.port}/`);
  const waiting = rig.fetch(`http://a.test:${site.port}/slow`);
  await vi.waitUntil(() => site.requests.length === 2);
  rig.change({});
  await expect(waiting).rejects.toThrow();
  expect([site.sockets.length, rig.lookups.length, rig.causes()]).toEqual([1, 1, ['blocked_host']]);
});

test('a tunnel whose rule ends while it is being opened is refused', async () => {
  const { port } = await listen(echoServer());
  const lookup = () => {
    rig.change({});
    return [publicAddress];
  };
  const rig = await startChanging({ allow: ['*'] }, { lookup });
  expect((await rig.tunnel(`a.test:${port}`)).statusCode).toBe(403);
  expect(rig.allowed).toEqual([]);
});
