import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { useOperator } from '../cli/operator-rig.js';
import { startSite } from '../cli/site.js';
import { startConsole } from './rig.js';

const rig = useOperator();

/** With `node:http`, since `fetch` sets the Host itself. */
async function post({ origin, token }, { path = 'grants/remove', headers, body } = {}) {
  const sent = request(`${origin}/api/${path}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
  sent.on('error', () => {}).end(body ?? '{"origin": "https://a.example"}');
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, body: await text(response) };
}
const statusOf = async (...given) => (await post(...given)).status;
const addToken = async (...words) => (await rig.run('token', 'add', ...words)).stdout.trim();

test("it takes this start's token or an operator's, and no other", async () => {
  const [served, other] = [await startConsole(rig), await startConsole(rig)];
  const [operator, agent] = [await addToken('phone', '--operator'), await addToken('bot')];
  const withToken = (token) => statusOf({ ...served, token });

  expect(await withToken(served.token)).toBe(200);
  expect(await withToken(operator)).toBe(200);
  for (const token of [other.token, agent, '', 'x']) expect(await withToken(token)).toBe(401);
  for (const path of ['updates', 'brokers/1-abcd/frames']) {
    expect((await fetch(`${served.origin}/api/${path}`)).status).toBe(401);
  }
  await rig.run('token', 'remove', 'phone');
  expect(await withToken(operator)).toBe(401);
});

test('it answers only its own Host and Origin', async () => {
  const served = await startConsole(rig);
  const { port } = new URL(served.origin);
  const local = `localhost:${port}`;
  expect(await statusOf(served, { headers: { origin: served.origin } })).toBe(200);
  expect(await statusOf(served, { headers: { host: local, origin: `http://${local}` } })).toBe(200);
  for (const headers of [
    { host: `rebound.example:${port}` },
    { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
    { origin: rig.site.origin },
    { origin: 'null' },
  ]) {
    expect(await statusOf(served, { headers })).toBe(403);
  }
});

test('it listens on loopback alone, and forbids framing and foreign content', async () => {
  const { origin } = await startConsole(rig);
  const { headers } = await fetch(origin);
  expect(headers.get('content-security-policy')).toMatch(
    /default-src 'none'.*frame-ancestors 'none'/,
  );
  expect(headers.get('content-security-policy')).not.toContain('unsafe');
  expect(headers.get('cache-control')).toBe('no-store');
  const elsewhere = connect(new URL(origin).port, '11.0.7.1');
  await expect(once(elsewhere, 'connect')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
});

test('bad requests are refused, and it goes on', async () => {
  const served = await startConsole(rig);
  const large = JSON.stringify({ origin: 'x'.repeat(600_000) });
  expect(await statusOf(served, { body: large })).toBe(413);
  expect(await statusOf(served, { body: large, headers: { 'transfer-encoding': 'chunked' } })).toBe(
    413,
  );
  expect(await statusOf(served, { body: '{' })).toBe(400);
  expect(await statusOf(served, { path: 'brokers/1-abcd/answer', body: '{}' })).toBe(400);
  for (const broker of ['1-abcd', '..%2F..%2Fagent']) {
    expect(await statusOf(served, { path: `brokers/${broker}/pause`, body: '{}' })).toBe(404);
  }
  expect(await statusOf(served)).toBe(200);
});

test('a port that is taken is named', async () => {
  const { port } = new URL(rig.site.origin);
  expect(await rig.run('console', '--port', port)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`port ${port} (EADDRINUSE)`),
  });
});

test.each(['--allow', '--dev'])('%s cannot open its port to a page', async (flag) => {
  const served = await startConsole(rig);
  const { port } = new URL(served.origin);
  const origins = [served.origin, `http://localhost:${port}`];
  const agent = await rig.agent(...origins.flatMap((origin) => [flag, origin]));
  const image = `<img src="${served.origin}/icon.svg" onload="this.after('loaded')" onerror="this.after('failed')">`;
  const embedding = rig.site.page(image);

  for (const url of origins) {
    expect((await agent.call('navigate', { url })).text).toMatch(/^blocked_private/);
  }
  expect((await agent.call('navigate', { url: embedding })).text).toContain('failed');
  expect(await rig.json('asks')).toEqual([]);

  // The same policy does reach that port once another server has it.
  served.child.kill('SIGTERM');
  expect(await once(served.child, 'exit')).toEqual([0, null]);
  onTestFinished((await startSite('127.0.0.1', port)).close);
  expect((await agent.call('navigate', { url: served.origin })).text).toContain('Front page');
});
