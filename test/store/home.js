import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { afterAll, afterEach, beforeAll, beforeEach, onTestFinished, vi } from 'vitest';
import { bundling } from '../../scripts/bundle.js';

export const PASSPHRASE = 'correct horse battery stäple';
export const fixture = (path) => fileURLToPath(new URL(`fixtures/${path}`, import.meta.url));

/** Gives each test an empty Glovebox home, and a passphrase in place of the keyring. */
export function useHome() {
  const home = {};
  beforeEach(() => {
    home.path = mkdtempSync(join(tmpdir(), 'glovebox-store-'));
    home.state = (...names) => join(home.path, 'state', ...names);
    mkdirSync(home.state());
    vi.stubEnv('GLOVEBOX_HOME', home.path);
    vi.stubEnv('GLOVEBOX_VAULT_PASSPHRASE', PASSPHRASE);
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    rmSync(home.path, { recursive: true, force: true });
  });
  return home;
}

/** Builds writer.js. The result gives the command that runs one of its jobs in a process. */
export function useWriter() {
  let outdir;
  beforeAll(() => {
    outdir = mkdtempSync(join(tmpdir(), 'glovebox-writer-'));
    return build({ ...bundling, entryPoints: [fixture('../writer.js')], outdir });
  });
  afterAll(() => rmSync(outdir, { recursive: true }));
  return (...words) => [process.execPath, join(outdir, 'writer.mjs'), ...words.map(String)];
}

/** Starts a process that ends with the test at the latest. */
export function start([file, ...words], env) {
  const child = spawn(file, words, { env: { ...process.env, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

export async function run(command, { input = '', env } = {}) {
  const child = start(command, env);
  // A command that refuses at once does not read its input.
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { status, stdout, stderr };
}

export function account(name, changes) {
  return {
    name,
    origin: 'https://shop.example',
    via: [],
    username: 'ann@mail.example',
    password: 'hunter2-secret',
    unattended: false,
    keepState: false,
    ...changes,
  };
}

export function grant(origin, kind = 'site') {
  return { origin, kind, granted_by: 'cli', granted_at: '2026-01-02T03:04:05.000Z' };
}

/** Collects what would go to stderr. */
export function captureStderr() {
  const lines = [];
  vi.spyOn(process.stderr, 'write').mockImplementation((line) => lines.push(line) > 0);
  return lines;
}
