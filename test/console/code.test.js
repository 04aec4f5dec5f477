import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openOperatorDoor } from '../../src/rpc/operator-door.ts';
import { bin } from '../support/client.js';
import { button, useConsole } from './rig.js';

const rig = useConsole();

/** An operator door with one ask that needs a code. The result records the answers that reach it. */
async function askForCode() {
  const ask = {
    ask_id: 'a1',
    kind: 'sign_in',
    session: 'default',
    url: 'https://shop.example/',
    detail: 'Enter the code.',
    status: 'pending',
    created_at: new Date().toISOString(),
    scopes: ['once'],
    needs_code: true,
  };
  const controls = {
    asks: () => [ask],
    sessions: () => [],
    picture() {},
    subscribe: () => () => {},
    answer: vi.fn(() => ({ ...ask, status: 'allowed' })),
  };
  const stop = new AbortController();
  vi.stubEnv('GLOVEBOX_HOME', rig.shell.home);
  onTestFinished(() => stop.abort());
  await openOperatorDoor(controls, '/project', stop.signal).opened;
  vi.unstubAllEnvs();
  return controls.answer;
}

const withCode = [[expect.objectContaining({ id: 'a1', allow: true, code: '123456' })]];

test('the console approves only with the code', async () => {
  const answer = await askForCode();
  const page = await rig.open();
  await button(page, 'Approve').click();
  await page.keyboard.type('123456');
  await page.keyboard.press('Enter');
  await expect.poll(() => answer.mock.calls).toEqual(withCode);
});

test('a script must give --code', async () => {
  const answer = await askForCode();
  expect(await rig.run('approve', 'a1')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--code'),
  });
  expect((await rig.run('approve', 'a1', '--code', '123456')).status).toBe(0);
  expect(answer.mock.calls).toEqual(withCode);
});

test('a terminal is asked for the code', async () => {
  const answer = await askForCode();
  const env = { ...rig.shell.env, SHELL: '/bin/sh', NODE: process.execPath, BIN: bin };
  const run = promisify(execFile)('script', ['-qec', '"$NODE" "$BIN" approve a1', '/dev/null'], {
    env,
  });
  run.child.stdout.once('data', () => run.child.stdin.write('123456\n'));
  expect((await run).stdout).toContain('Enter the code that https://shop.example sent you');
  expect(answer.mock.calls).toEqual(withCode);
});
