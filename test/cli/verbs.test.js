import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openShell } from '../support/cli.js';
import { startSite } from './site.js';

let site, shell;
beforeAll(async () => {
  [site, shell] = [await startSite(), await openShell()];
});
afterAll(async () => {
  await shell.close();
  site.close();
});

const open = (path, ...flags) => shell.run('open', site.origin + path, ...site.allow, ...flags);

test('verbs keep their page from one command to the next', async () => {
  const [, link] = /link "Order" \[(\w+)\]/.exec((await open('/')).stdout);
  const [, name] = /textbox "Name" \[(\w+)\]/.exec((await shell.run('click', link)).stdout);
  const fields = [`${name}=Ann`, 'textbox "a=b"=1=1'];
  expect(await shell.run('fill', ...fields, '--submit', 'button "Send"')).toEqual({
    status: 0,
    stdout: expect.stringContaining('Got Ann and 1=1'),
    stderr: '',
  });
});

test('sessions keep apart', async () => {
  await open('/');
  await open('/form', '--session', 'other');
  expect((await shell.run('snapshot')).stdout).toContain('Front page');
  expect((await shell.run('--session', 'other', 'browser_snapshot')).stdout).toContain('Send');
});

test('--json gives fields, for a result and for a refusal from the broker or the door', async () => {
  expect(JSON.parse((await open('/', '--json')).stdout)).toMatchObject({
    untrusted_input: true,
    title: 'Home',
    url: `${site.origin}/`,
  });
  for (const [code, ...words] of [
    ['blocked_scheme', 'open', 'file:///page.html'],
    ['policy_mismatch', 'snapshot', '--allow', '*'],
  ]) {
    const { status, stdout } = await shell.run(...words, '--json');
    expect([status, JSON.parse(stdout).error.code]).toEqual([1, code]);
  }
});

test('a call that the broker finds invalid is wrong usage', async () => {
  await open('/');
  expect(await shell.run('click')).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/^invalid_input/),
  });
});

test("a page's escape sequences do not reach the terminal", async () => {
  const { stdout } = await open('/escapes');
  expect(stdout).toMatch(/before.*after/);
  expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

test.each([
  [[], '89504e47'],
  [['--type', 'jpeg'], 'ffd8ff'],
  [['--filename', 'mine.jpg'], 'ffd8ff'],
])('screenshot %j saves a file and prints its path', async (flags, magic) => {
  await open('/');
  const { stdout } = await shell.run('screenshot', ...flags);
  const [file] = new RegExp(`${shell.home}/downloads/\\S+`).exec(stdout);
  expect((await readFile(file)).toString('hex')).toMatch(new RegExp(`^${magic}`));
});

test("preview finds a file from the caller's folder, and only in the project", async () => {
  const folder = join(shell.project, 'site');
  await mkdir(folder);
  await writeFile(join(folder, 'index.html'), '<h1>Inner</h1>');
  await writeFile(join(shell.project, 'index.html'), '<h1>Outer</h1>');
  await writeFile(join(shell.base, 'index.html'), '<h1>Beyond</h1>');
  await open('/');

  expect((await shell.runIn(folder, 'preview', 'index.html')).stdout).toContain('Inner');
  expect((await shell.run('preview', 'index.html')).stdout).toContain('Outer');
  const beyond = await shell.run('preview', join(shell.base, 'index.html'));
  expect(beyond.stdout).toMatch(/^blocked_path/);
});
