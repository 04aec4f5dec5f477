import { once } from 'node:events';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { showAsk } from '../../src/cli/show-ask.ts';
import { Connection } from '../../src/rpc/connection.ts';
import { operatorParams } from '../../src/rpc/operator-requests.ts';
import { family, untilGone } from '../support/cli.js';
import { SIGN_IN, submitSignIn, useOperator } from './operator-rig.js';

const rig = useOperator();
const ME = `${userInfo().username} (shell)`;
const printing = (text, status = 0) => ({ status, stdout: expect.stringContaining(text) });

async function socketsOf(door) {
  const folder = join(rig.shell.home, 'run');
  const names = await readdir(folder);
  return names.filter((name) => name.startsWith(door)).map((name) => join(folder, name));
}

async function browsingAgent() {
  const agent = await rig.agent();
  await agent.call('navigate', { url: rig.site.origin });
  return agent;
}

describe('asks', () => {
  test('with no broker there is nothing to list or answer, and none is started', async () => {
    expect(await rig.json('asks')).toEqual([]);
    expect(await rig.json('sessions')).toEqual([]);
    expect(await rig.run('asks')).toMatchObject(printing('Nothing is waiting'));
    expect(await rig.run('pause')).toMatchObject(printing('No broker is running'));
    for (const command of ['approve', 'deny', 'pause', 'resume']) {
      expect(await rig.run(command, 'x')).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/^not_found: /),
      });
    }
    expect(rig.shell.brokers()).toEqual([]);
  });

  test('a verb that waits exits with 3, and an approval for always is saved', async () => {
    const { origin } = rig.unlisted;
    expect(await rig.run('open', origin)).toMatchObject(printing('approval_pending', 3));
    const [{ ask_id: id, ...ask }] = await rig.json('asks');
    expect(ask).toMatchObject({ kind: 'site_access', status: 'pending' });
    expect(await rig.run('asks')).toMatchObject(printing(`glovebox approve ${id} --scope always`));
    expect((await rig.run('policy', 'explain', origin)).status).toBe(1);
    expect(rig.unlisted.requests).toEqual([]);

    expect(await rig.run('approve', id, '--scope', 'always')).toMatchObject(printing(origin));
    expect(await rig.json('asks')).toEqual([]);
    expect(await rig.run('open', origin)).toMatchObject(printing('Unlisted page'));
    expect(await rig.run('policy', 'explain', origin)).toMatchObject(printing('saved grant'));
    expect(await rig.run('deny', id)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`Approved by ${ME}`),
    });
  });

  test.each([
    ['approve', 1],
    ['deny', 0],
  ])('%s reaches the broker inside an MCP server, and the site gets %i', async (command, count) => {
    const agent = await rig.agent();
    expect((await submitSignIn(agent, rig.site.page(SIGN_IN))).text).toMatch(/^approval_pending/);
    const { stdout } = await rig.run('asks');
    expect(stdout).toContain('ann@example.com');
    expect(stdout).not.toContain('correct-horse');
    expect(rig.posts()).toEqual([]);

    expect((await rig.run(command, stdout.split(' ')[0])).status).toBe(0);
    await vi.waitFor(() => expect(rig.posts()).toHaveLength(count), 10_000);
    expect(await rig.json('log', '--event', 'answer')).toMatchObject({ answered_by: ME });
    expect(rig.posts()).toHaveLength(count);
  });

  test('while --watch runs, a call waits for its answer', async () => {
    const watch = rig.start('asks', '--watch');
    const agent = await browsingAgent();
    const call = agent.call('navigate', { url: rig.unlisted.origin });
    const [, id] = await watch.printed(/glovebox deny (\S+)/);
    await rig.run('approve', id);
    expect((await call).text).toContain('Unlisted page');
    await watch.printed(/Approved by/);
    watch.child.kill('SIGINT');
    expect(await once(watch.child, 'exit')).toEqual([0, null]);
  });

  test("an ask shows both spellings of its site, and others' words stay on their lines", () => {
    const forged = '\u001b[2J\u202e\n  Approve     glovebox approve other';
    const ask = {
      ask_id: 'a1',
      kind: 'sign_in',
      session: forged,
      url: 'https://xn--pple-43d.example/in',
      detail: 'Sign in.',
      created_at: new Date().toISOString(),
      subject: forged,
      reason: forged,
      fields: [{ name: forged, value: forged }],
      scopes: ['once'],
      needs_code: true,
    };
    const shown = showAsk(ask, '/project');
    expect(shown).toMatch(/Site +https:\/\/xn--pple-43d\.example\n +Reads as +\u0430pple\.example/);
    expect(shown).toMatch(/Agent says +".*" \(its own words/);
    expect(shown.match(/^ +Approve.*/gm)).toEqual([
      '  Approve     glovebox approve a1 --code CODE',
    ]);
    expect(shown).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  });
});

describe('brokers', () => {
  test('pause and resume reach every kind of broker, or one session', async () => {
    const agent = await browsingAgent();
    await rig.run('open', rig.site.page('Hello'), '--allow', rig.site.origin, '--session', 'mine');
    expect(await rig.json('sessions')).toHaveLength(2);

    expect((await rig.run('pause', 'mien')).status).toBe(1);
    expect((await rig.run('pause')).stdout.match(/Paused/g)).toHaveLength(2);
    expect((await agent.call('snapshot')).text).toMatch(/^paused/);
    expect(await rig.run('snapshot', '--session', 'mine')).toMatchObject(printing('paused', 1));

    expect(await rig.run('resume', 'mine')).toMatchObject(printing('Resumed mine'));
    expect(await rig.run('snapshot', '--session', 'mine')).toMatchObject(printing('Hello'));
    expect((await rig.run('sessions')).stdout).toMatch(/default\S* +paused/);
    await rig.run('resume');
    expect((await agent.call('snapshot')).text).toContain('Front page');
  });

  test('the agent door answers none of the operator’s requests', async () => {
    rig.start('serve', '--allow', rig.site.origin);
    await vi.waitUntil(async () => (await socketsOf('op').catch(() => [])).length > 0, 15_000);
    await rig.run('open', rig.unlisted.origin);
    await rig.run('pause');
    const [{ ask_id: id, session }] = await rig.json('asks');
    const params = {
      id,
      allow: true,
      session,
      origin: rig.unlisted.origin,
      scope: 'session',
      by: 'me',
    };

    const agentDoor = await Connection.open((await socketsOf('agent'))[0]);
    for (const method of Object.keys(operatorParams)) {
      for (const given of [params, null]) {
        await expect(agentDoor.request(method, given)).rejects.toMatchObject({
          code: 'invalid_input',
        });
      }
    }
    for (const action of ['approve', 'resume', 'allow']) {
      const call = { tool: 'browser_ask', args: { action, id }, cwd: '/' };
      expect(await agentDoor.request('call', call)).toHaveProperty('error');
    }
    agentDoor.close();
    const widened = await rig.run('open', rig.unlisted.origin, '--allow', '*');
    expect(widened).toMatchObject(printing('policy_mismatch', 1));
    expect(await rig.json('asks')).toHaveLength(1);
    expect((await rig.json('sessions'))[0].paused).toBeTruthy();

    const operatorDoor = await Connection.open((await socketsOf('op'))[0]);
    expect(await operatorDoor.request('resume', params)).toEqual([session]);
    expect(await operatorDoor.request('answer', params)).toMatchObject({ status: 'allowed' });
    operatorDoor.close();
  });

  test('a hung broker is named, and the others are served', async () => {
    const [hung, well] = [await browsingAgent(), await browsingAgent()];
    process.kill(hung.pid, 'SIGSTOP');
    try {
      const named = expect.stringContaining(`process ${hung.pid} did not answer`);
      const listed = await rig.run('sessions', '--json');
      expect(listed).toMatchObject({ status: 0, stderr: named });
      expect(JSON.parse(listed.stdout)).toHaveLength(1);
      expect(await rig.run('pause')).toMatchObject({ ...printing('Paused', 1), stderr: named });
      expect((await well.call('snapshot')).text).toMatch(/^paused/);
      expect((await rig.run('resume')).status).toBe(1);
    } finally {
      process.kill(hung.pid, 'SIGCONT');
    }
    expect((await well.call('snapshot')).text).toContain('Front page');
    // On waking it may read a call before the pause, so the call waits until it has answered a door.
    expect((await rig.json('sessions')).filter(({ paused }) => paused)).toHaveLength(1);
    expect((await hung.call('snapshot')).text).toMatch(/^paused/);
  });

  test.each([
    ['an operator command', () => rig.run('asks'), 0],
    ['the next start', browsingAgent, 1],
  ])("%s sweeps a killed broker's socket", async (_, sweep, left) => {
    const pids = family((await browsingAgent()).pid);
    process.kill(pids[0], 'SIGKILL');
    await untilGone(pids);
    const [dead] = await socketsOf('op');
    expect(dead).toContain(`-${pids[0]}-`);
    await sweep();
    expect(await socketsOf('op')).toHaveLength(left);
    expect(await socketsOf('op')).not.toContain(dead);
  });

  test('a watching operator keeps no idle broker alive', async () => {
    const watch = rig.start('asks', '--watch');
    await rig.run('open', rig.site.page('Hello'), '--allow', rig.site.origin);
    const brokers = rig.shell.brokers().filter((pid) => pid !== watch.child.pid);
    expect(brokers).toHaveLength(1);
    await rig.run('close');
    await untilGone(brokers, 30_000);
    expect(await socketsOf('op')).toEqual([]);
  });

  test("a background broker's warnings are kept, and explain reads blocklists", async () => {
    const [empty, list] = ['empty.txt', 'list.txt'].map((name) => join(rig.shell.base, name));
    await Promise.all([writeFile(empty, ''), writeFile(list, 'ads.example\n')]);
    await rig.run('open', rig.site.page('Hello'), '--allow', rig.site.origin, '--blocklist', empty);
    const log = await readFile(join(rig.shell.home, 'state', 'broker.log'), 'utf8');
    expect(log).toContain('has no entries');
    expect(
      await rig.run('policy', 'explain', 'ads.example', '--allow', '*', '--blocklist', list),
    ).toMatchObject(printing('blocklisted', 1));
  });
});
