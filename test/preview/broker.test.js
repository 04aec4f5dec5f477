import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Broker } from '../../src/broker/broker.ts';
import { loadSettings } from '../../src/config/load.ts';
import { originIn } from './stage.js';

let folder, broker;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'glovebox-preview-'));
  vi.stubEnv('GLOVEBOX_HOME', join(folder, '.home'));
  await writeFile(join(folder, 'index.html'), '<h1>On disk</h1><a href=/>Again</a>');
  broker = new Broker(
    loadSettings({ workspace: folder, browser: process.env.TEST_BROWSER }, folder),
  );
});
afterAll(async () => {
  await broker.close();
  await rm(folder, { recursive: true, force: true });
});

const local = { id: 'local', local: true };
const call = (name, args = {}, caller = local) => broker.call(caller, `browser_${name}`, args);

test("a remote caller gets html, but never this machine's file", async () => {
  const remote = { id: 'remote', local: false };
  const refused = await call('preview', { path: 'index.html' }, remote);
  expect(refused.text).toMatch(/^blocked_path: .*another machine.*html/);
  expect((await call('preview', { html: '<h1>Sent</h1>' }, remote)).text).toContain('# Sent');
  const { text, url } = await call('preview', { path: 'index.html' });
  expect(text).toContain('# On disk');
  expect((await call('navigate', { url }, remote)).error.code).toBe('blocked_private');
});

test('use renews a preview; once expired it says how to reopen, and that works', async () => {
  const now = performance.now.bind(performance);
  let minutes = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + minutes * 60_000);
  onTestFinished(() => clock.mockRestore());

  const { url } = await call('preview', { path: 'index.html' });
  for (minutes of [20, 40]) expect((await call('snapshot')).text).toContain('# On disk');
  minutes += 31;
  for (const [name, args] of [
    ['snapshot'],
    ['click', { target: 'link "Again"' }],
    ['navigate', { url: 'reload' }],
    ['navigate', { url }],
  ]) {
    expect((await call(name, args)).text).toMatch(/^not_found: .*expired.*browser_preview/);
  }
  const { text } = await call('preview', { path: 'index.html' });
  expect(text).toContain('# On disk');
  expect(originIn(text)).not.toBe(originIn(url));
});

test('no failure latches', async () => {
  for (const args of [
    { path: 'gone.html' },
    { path: '../x.html' },
    {},
    { html: '<script>alert(1)</script>' },
  ]) {
    expect((await call('preview', args)).text).toMatch(
      /^(not_found|blocked_path|invalid_input|A dialog)/,
    );
    const next = await call('preview', { path: 'index.html' });
    expect(next.error).toBeUndefined();
    expect(next.text).toContain('# On disk');
  }
  await Promise.all([call('preview', { path: 'index.html' }), call('close')]);
  expect((await call('preview', { path: 'index.html' })).text).toContain('# On disk');
});
