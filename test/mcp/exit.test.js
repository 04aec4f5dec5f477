import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, chmod, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { startSite } from '../cli/site.js';
import { family, openShell, untilGone } from '../support/cli.js';
import { bin } from '../support/client.js';

const AUDIT_LOG = '00000001.jsonl';

let site, shell, temp;
beforeAll(async () => void (site = await startSite()));
afterAll(() => site.close());

beforeEach(async () => {
  temp = await mkdtemp(join(tmpdir(), 'glovebox-temp-'));
  await chmod(temp, 0o1777);
  shell = await openShell({ env: { TMPDIR: temp } });
});

afterEach(async () => {
  await shell.close();
  await rm(temp, { recursive: true });
});

/** Without a client library, which would follow a closed stdin with signals of its own. */
function start(isolation) {
  const words = [bin, 'mcp', ...site.allow, '--isolation', isolation];
  const server = spawn(process.execPath, words, { cwd: shell.project, env: shell.env });
  server.stdin.on('error', () => {});
  return server;
}

async function openPage(server) {
  const lines = createInterface(server.stdout);
  async function request(id, method, params) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    return String(await once(lines, 'line'));
  }
  const clientInfo = { name: 'test', version: '1.0.0' };
  await request(1, 'initialize', { protocolVersion: '2025-03-26', capabilities: {}, clientInfo });
  return request(2, 'tools/call', { name: 'browser_navigate', arguments: { url: site.origin } });
}

async function filesLeft() {
  const listings = [temp, shell.home].map((folder) =>
    readdir(folder, { recursive: true, withFileTypes: true }),
  );
  const entries = (await Promise.all(listings)).flat();
  return entries
    .filter((entry) => !entry.isDirectory())
    .map(({ name }) => name)
    .toSorted();
}

const endings = {
  'closed stdin': (server) => server.stdin.end(),
  'an endless message': (server) => server.stdin.write('x'.repeat(11 * 1024 * 1024)),
  SIGTERM: (server) => server.kill('SIGTERM'),
  SIGINT: (server) => server.kill('SIGINT'),
  SIGHUP: (server) => server.kill('SIGHUP'),
  SIGKILL: (server) => server.kill('SIGKILL'),
};

test.each([
  ...Object.keys(endings).map((ending) => [ending, 'jail']),
  ['closed stdin', 'proxy'],
  ['SIGTERM', 'proxy'],
])('%s leaves no process and only the audit log under %s isolation', async (ending, isolation) => {
  const server = start(isolation);
  expect(await openPage(server)).toContain('Front page');
  const pids = family(server.pid);
  expect(pids.length).toBeGreaterThan(2);

  endings[ending](server);
  const [status] = await once(server, 'exit');
  expect(status).toBe(ending === 'SIGKILL' ? null : 0);
  await untilGone(pids);
  if (ending === 'SIGKILL') {
    expect(await filesLeft()).toEqual([AUDIT_LOG, expect.stringMatching(/^op-.*\.sock$/)]);
    await shell.run('sessions');
  }
  expect(await filesLeft()).toEqual([AUDIT_LOG]);
});

test.each(['jail', 'proxy'])('leaving while the %s browser boots leaves nothing', async (mode) => {
  const server = start(mode);
  await vi.waitUntil(() => family(server.pid).length > 1, { timeout: 15_000, interval: 10 });
  const pids = family(server.pid);
  server.stdin.end();
  expect(await once(server, 'exit')).toEqual([0, null]);
  await untilGone(pids);
  expect(await filesLeft()).toEqual([]);
});

test('a policy that does not load is reported on stderr', async () => {
  expect(await shell.run('mcp', '--isolation', 'none')).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^invalid_policy: --isolation/),
  });
});
