import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { startSite } from '../cli/site.js';
import { family, openShell, untilGone } from '../support/cli.js';
import { connect } from '../support/client.js';

let site, shell;
beforeAll(async () => void (site = await startSite()));
afterAll(() => site.close());
beforeEach(async () => void (shell = await openShell()));
afterEach(() => shell.close());

async function thinClient(...flags) {
  const mcp = await connect(['--connect', ...flags], { cwd: shell.project, env: shell.env });
  onTestFinished(mcp.close);
  return mcp;
}

test('each client has sessions of its own, which end when it goes', async () => {
  await shell.run('open', site.origin, ...site.allow);
  const [broker] = shell.brokers();
  const before = family(broker);
  const [first, second] = [await thinClient(), await thinClient()];

  await first.call('navigate', { url: `${site.origin}/form` });
  const browser = family(broker).filter((pid) => !before.includes(pid));
  expect(browser.length).toBeGreaterThan(1);
  expect(family(first.pid)).toEqual([first.pid]);
  expect((await second.call('snapshot')).text).not.toMatch(/Send|Front page/);
  expect((await first.call('snapshot')).text).toContain('Send');

  process.kill(first.pid, 'SIGKILL');
  await untilGone(browser);
  expect((await shell.run('snapshot')).stdout).toContain('Front page');
});

test('it starts no broker, and finds one that starts or restarts later', async () => {
  await writeFile(join(shell.project, 'page.html'), '<h1>In the project</h1>');
  const { call, pid } = await thinClient();
  const preview = async () => (await call('preview', { path: 'page.html' })).text;

  for (let round = 0; round < 2; round++) {
    expect(await preview()).toMatch(/^unavailable.*No broker is running/);
    await shell.run('open', site.origin);
    expect(await preview()).toContain('In the project');
    const broker = shell.brokers().find((each) => each !== pid);
    process.kill(broker, 'SIGTERM');
    await untilGone([broker]);
  }
});

test('it cannot widen the policy, even of an unused broker', async () => {
  await shell.run('open', site.origin);
  await shell.run('close');
  const { call } = await thinClient(...site.allow);
  expect((await call('navigate', { url: site.origin })).text).toMatch(/^policy_mismatch/);
});
