import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { packageForLibrary } from '../../src/ops/package-names.ts';
import { installPrograms } from '../../src/ops/packages.ts';
import { setup } from '../../src/ops/setup.ts';
import { writeProgram } from '../jail/scratch.js';
import { bareMachine } from './machine.js';

// As on a machine with no browser of its own.
vi.mock('../../src/jail/programs.ts', async (original) => {
  const programs = await original();
  return { ...programs, isProgram: (file) => file.startsWith('/tmp/') && programs.isProgram(file) };
});

const browserOn = ({ folder }) => writeProgram(path.join(folder, 'chrome'));

test.each([
  [
    'apt-get',
    'debian',
    'apt-get install -y --no-install-recommends chromium-headless-shell bubblewrap libnss3-tools',
  ],
  ['dnf', 'fedora', 'dnf install -y chromium-headless bubblewrap nss-tools'],
  ['pacman', 'arch', 'pacman -S --needed --noconfirm chromium bubblewrap nss'],
  [
    'zypper',
    'suse',
    'zypper --non-interactive install --no-recommends chromium bubblewrap mozilla-nss-tools',
  ],
  ['apk', 'alpine', 'apk add --update-cache chromium bubblewrap nss-tools'],
])('%s is announced, run, and then checked', async (manager, id, command) => {
  const machine = bareMachine({ manager, family: [id] });
  const print = (line) => {
    if (line.includes(command)) expect(machine.calls()).toEqual([]);
    machine.print(line);
  };
  expect(await setup({}, print, machine.system)).toBe(false);
  expect(machine.calls().at(-1)).toBe(command);
  expect(machine.printed()).toContain(command);
  expect(machine.printed()).toContain('still missing: headless-shell, bwrap, certutil');
});

test('only what is missing is installed, even after a failed refresh, and only once', async () => {
  const machine = bareMachine();
  const options = { browser: browserOn(machine), isolation: 'proxy' };
  const bin = path.join(machine.folder, 'bin');
  machine.recorder('apt-get', `[ $1 = install ] && /bin/ln -s env ${bin}/certutil`);
  expect(await setup(options, machine.print, machine.system)).toBe(true);
  expect(await setup(options, machine.print, machine.system)).toBe(true);
  expect(machine.calls()).toEqual([
    'apt-get update',
    'apt-get install -y --no-install-recommends libnss3-tools',
  ]);
  expect(machine.printed()).toMatch(/Nothing is missing\.$/);
});

test.each([
  [false, 'sudo --non-interactive apt-get update'],
  [true, 'sudo apt-get update'],
])('with a terminal: %s, a user runs %s', async (terminal, first) => {
  const machine = bareMachine({ root: false, terminal });
  machine.recorder('sudo', 'exit 1');
  expect(await setup({}, machine.print, machine.system)).toBe(false);
  expect(machine.calls()[0]).toBe(first);
  expect(machine.printed()).toMatch(/in a terminal.*\n {2}sudo apt-get update/);
});

test('without sudo, the commands are given for root', async () => {
  const machine = bareMachine({ root: false });
  rmSync(path.join(machine.folder, 'bin/sudo'));
  expect(await setup({}, machine.print, machine.system)).toBe(false);
  expect(machine.printed()).toMatch(/as root.*\n {2}apt-get update/);
  expect(machine.calls()).toEqual([]);
});

test('a dry run on Ubuntu changes nothing, and never asks for the snap', async () => {
  const machine = bareMachine({ family: ['linuxmint', 'ubuntu'], hasFonts: () => false });
  expect(await setup({ dryRun: true }, machine.print, machine.system)).toBe(true);
  expect(machine.printed()).toMatch(/Would download.*fonts-liberation/s);
  expect(machine.printed()).not.toContain('chromium');
  expect(machine.calls()).toEqual([]);
});

test.each([
  [{ manager: undefined }, true, /No known package manager/],
  [{ family: ['ubuntu'], arch: 'arm64' }, false, /no headless shell to download/],
])('%j is told what to do', async (system, hasBrowser, advice) => {
  const machine = bareMachine(system);
  const browser = hasBrowser ? browserOn(machine) : undefined;
  expect(await setup({ browser }, machine.print, machine.system)).toBe(false);
  expect(machine.printed()).toMatch(advice);
});

test('a named browser that is not there is an error, not a reason to install another', async () => {
  const machine = bareMachine();
  expect(await setup({ browser: '/no/chrome' }, machine.print, machine.system)).toBe(false);
  expect(machine.printed()).toContain('/no/chrome is not a program');
  expect(machine.calls()).toEqual([]);
});

test('further programs go through the same manager', async () => {
  const machine = bareMachine({ manager: 'apk', family: ['alpine'] });
  machine.program('bwrap');
  expect(await installPrograms(['bwrap'], machine.print, machine.system)).toBe(true);
  expect(await installPrograms(['bwrap', 'chromium'], machine.print, machine.system)).toBe(true);
  expect(machine.calls()).toEqual(['apk add --update-cache chromium']);
});

test.each([
  ['libnss3.so', 'libnss3'],
  ['libXcomposite.so.1', 'libxcomposite1'],
  ['libX11.so.6', 'libx11-6'],
  ['libdbus-1.so.3', 'libdbus-1-3'],
  ['libpango-1.0.so.0', 'libpango-1.0-0'],
  ['libgcc_s.so.1', 'libgcc-s1'],
  ['libatk-1.0.so.0', 'libatk1.0-0'],
])('Debian has %s in %s', (library, name) => {
  expect(packageForLibrary(library, 'apt-get')).toBe(name);
});
