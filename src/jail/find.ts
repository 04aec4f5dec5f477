import { closeSync, openSync, readdirSync, readSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { gloveboxPaths } from '../config/paths.ts';
import { StartFailure } from './failure.ts';
import { findProgram, isProgram } from './programs.ts';

const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell', 'headless_shell'];
const FULL = ['chromium', 'chromium-browser', 'chrome'];

/** Where Linux packages keep the real program; what they put on PATH is a script. */
const PACKAGE_FOLDERS = [
  '/usr/lib/chromium',
  '/usr/lib64/chromium',
  '/usr/lib/chromium-browser',
  '/usr/lib64/chromium-browser',
  '/opt/google/chrome',
];

export function downloadedBrowsersFolder(): string {
  return path.join(gloveboxPaths().cache, 'browsers');
}

/** The real program of the named browser, or else of the best one installed. */
export function findBrowser(named?: string): string {
  if (named !== undefined) return unwrap(findNamed(named));
  for (const candidate of candidates()) if (isProgram(candidate)) return realpathSync(candidate);
  throw new StartFailure('no_browser');
}

/** Headless shells come first, as they start several times faster; then those that get updates. */
function* candidates(): Generator<string> {
  yield* within(PACKAGE_FOLDERS, SHELLS);
  yield* within(builds(downloadedBrowsersFolder()), SHELLS);
  const playwright = builds(playwrightFolder());
  yield* within(playwright, SHELLS);
  yield* within(PACKAGE_FOLDERS, FULL);
  for (const folder of ['/Applications', path.join(homedir(), 'Applications')]) {
    yield* ['Google Chrome', 'Chromium'].map((name) => macApplication(folder, name));
  }
  for (const variable of ['PROGRAMFILES', 'PROGRAMFILES(X86)', 'LOCALAPPDATA']) {
    const folder = process.env[variable];
    if (folder) yield path.join(folder, 'Google/Chrome/Application/chrome.exe');
  }
  yield* within(playwright, FULL);
  for (const folder of playwright) {
    yield* ['Google Chrome for Testing', 'Chromium'].map((name) => macApplication(folder, name));
  }
}

function within(folders: string[], names: string[]): string[] {
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return folders.flatMap((folder) => names.map((name) => path.join(folder, name + suffix)));
}

function macApplication(folder: string, name: string): string {
  return path.join(folder, `${name}.app/Contents/MacOS`, name);
}

/** Download caches are laid out as `<name>-<version>/<platform>/`. The newest comes first. */
function builds(cache: string): string[] {
  return children(cache)
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .flatMap(children);
}

function children(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}

function playwrightFolder(): string {
  const { PLAYWRIGHT_BROWSERS_PATH: moved, LOCALAPPDATA, XDG_CACHE_HOME } = process.env;
  if (moved && path.isAbsolute(moved)) return moved;
  const caches = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  return path.join(LOCALAPPDATA || XDG_CACHE_HOME || path.join(homedir(), caches), 'ms-playwright');
}

function findNamed(named: string): string {
  const file = named.endsWith('.app')
    ? macApplication(path.dirname(named), path.basename(named, '.app'))
    : (named === path.basename(named) && findProgram(named)) || named;
  if (!isProgram(file)) throw new StartFailure('bad_browser', `${named} is not a program.`);
  return path.resolve(file);
}

/** A distribution's launcher script adds flags of its own, so the program behind it is run. */
function unwrap(file: string): string {
  const real = realpathSync(file);
  if (real.startsWith('/snap/') || path.basename(real) === 'snap') {
    throw new StartFailure('snap', file);
  }
  const start = firstBytes(real);
  if (!start.startsWith('#!')) return real;
  if (start.includes('/snap/bin/')) throw new StartFailure('snap', file);

  const names = /headless/.test(path.basename(file)) ? SHELLS : FULL;
  const folders = path.dirname(real) === '/usr/bin' ? PACKAGE_FOLDERS : [path.dirname(real)];
  const program = within(folders, names).find(
    (each) => isProgram(each) && !firstBytes(each).startsWith('#!'),
  );
  if (program) return realpathSync(program);
  throw new StartFailure('bad_browser', `${file} is a script, and no Chromium lies beside it.`);
}

function firstBytes(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.alloc(4096);
    return buffer.toString('latin1', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}
