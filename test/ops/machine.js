import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scratch, writeProgram } from '../jail/scratch.js';

const MANAGERS = ['apt-get', 'dnf', 'pacman', 'zypper', 'apk'];

/** A bare machine, whose package managers only note how they were called. */
export function bareMachine(overrides = {}) {
  const folder = scratch();
  const log = path.join(folder, 'calls');
  const program = (name, body = '') =>
    writeProgram(path.join(folder, 'bin', name), `#!/bin/sh\n${body}`);
  const recorder = (name, body = '') => program(name, `echo ${name} "$@" >>${log}\n${body}`);
  for (const name of [...MANAGERS, 'sudo']) recorder(name);
  symlinkSync('/usr/bin/env', path.join(folder, 'bin/env'));

  vi.stubEnv('PATH', path.join(folder, 'bin'));
  vi.stubEnv('GLOVEBOX_HOME', folder);
  vi.stubEnv('PLAYWRIGHT_BROWSERS_PATH', path.join(folder, 'playwright'));
  onTestFinished(() => vi.unstubAllEnvs());

  const lines = [];
  return {
    folder,
    program,
    recorder,
    print: (line) => lines.push(line),
    printed: () => lines.join('\n'),
    calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
    system: {
      platform: 'linux',
      arch: 'x64',
      family: ['debian'],
      manager: 'apt-get',
      root: true,
      terminal: false,
      hasFonts: () => true,
      ...overrides,
    },
  };
}
