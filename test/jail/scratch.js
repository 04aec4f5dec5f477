import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { bundling } from '../../scripts/bundle.js';
import { findProgram } from '../../src/jail/programs.ts';

export const run = promisify(execFile);
export const ROOT = process.getuid() === 0;

/** The best browser installed, and the full one where there is one. */
export const BROWSERS = [
  ['the default browser', undefined],
  ...(findProgram('chromium') ? [['full Chromium', 'chromium']] : []),
];

/** A folder that lasts for one test. It is open to all, as root's browser runs as another user. */
export function scratch(mode = 0o777) {
  const folder = mkdtempSync('/tmp/jail-test-');
  chmodSync(folder, mode);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeProgram(file, text = 'a program') {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return file;
}

/** Bundles a script as the package is bundled, and gives its path. Imports start at the checkout. */
export function bundle(contents) {
  const outfile = path.join(scratch(), 'main.mjs');
  const stdin = { contents, resolveDir: path.resolve(import.meta.dirname, '../..') };
  const external = ['@puppeteer/browsers'];
  buildSync({
    banner: bundling.banner,
    stdin,
    outfile,
    external,
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
  return outfile;
}
