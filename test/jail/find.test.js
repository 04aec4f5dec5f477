import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findBrowser } from '../../src/jail/find.ts';
import { scratch, writeProgram } from './scratch.js';

// As on a machine with no browser of its own.
vi.mock('../../src/jail/programs.ts', async (original) => {
  const programs = await original();
  return { ...programs, isProgram: (file) => file.startsWith('/tmp/') && programs.isProgram(file) };
});
afterEach(() => vi.unstubAllEnvs());

test('a headless shell beats a full browser, a newer an older, and ours that of Playwright', () => {
  const folder = scratch();
  vi.stubEnv('GLOVEBOX_HOME', folder);
  vi.stubEnv('PLAYWRIGHT_BROWSERS_PATH', path.join(folder, 'pw'));
  expect(() => findBrowser()).toThrow(/No Chromium/);
  for (const better of [
    'pw/chromium-1300/chrome-linux64/chrome',
    'pw/chromium_headless_shell-999/chrome-linux/headless_shell',
    'pw/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell',
    'cache/browsers/linux-156.0.1.2/chrome-headless-shell-linux64/chrome-headless-shell',
  ]) {
    const program = writeProgram(path.join(folder, better));
    expect(findBrowser()).toBe(program);
  }
});

test('a link to a launcher script gives the program beside the script', () => {
  const folder = scratch();
  const program = writeProgram(path.join(folder, 'opt/chrome'));
  const script = writeProgram(path.join(folder, 'opt/google-chrome'), '#!/bin/sh');
  symlinkSync(script, path.join(folder, 'google-chrome-stable'));
  vi.stubEnv('PATH', folder);
  expect(findBrowser('google-chrome-stable')).toBe(program);
});

test('a snap, a lone script, a folder and a missing file are refused', () => {
  const folder = scratch();
  const script = (text) =>
    writeProgram(path.join(folder, 'chromium-browser'), `#!/bin/sh\n${text}`);
  expect(() => findBrowser(script('exec /snap/bin/chromium "$@"'))).toThrow(/snap/);
  for (const named of [script(''), folder, path.join(folder, 'none'), '']) {
    expect(() => findBrowser(named)).toThrow(/not a Chromium program/);
  }
});
