import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { bin } from './client.js';

/**
 * A shell in an empty git checkout, with a Glovebox home of its own. `run` takes the words after
 * `glovebox`, and `runIn` a folder before them. `close` stops every broker that they started.
 */
export async function openShell({ env: extra, homeName = 'home' } = {}) {
  const base = await realpath(await mkdtemp(join(tmpdir(), 'glovebox-shell-')));
  const [home, project] = [join(base, homeName), join(base, 'project')];
  await mkdir(home);
  await mkdir(join(project, '.git'), { recursive: true });
  const env = { ...process.env, GLOVEBOX_HOME: home, ...extra };

  function runIn(cwd, ...words) {
    return new Promise((resolve) => {
      const child = execFile(process.execPath, [bin, ...words], { cwd, env }, (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
    });
  }

  /** The ids of the processes that have this shell's home: between commands, its brokers. */
  const brokers = () =>
    allProcesses().filter((pid) => readProc(pid, 'environ').includes(`GLOVEBOX_HOME=${home}\0`));

  async function close() {
    const pids = brokers().filter((pid) => signal(pid, 'SIGTERM'));
    await untilGone(pids);
    await rm(base, { recursive: true, force: true });
  }

  const run = (...words) => runIn(project, ...words);
  return { base, home, project, env, run, runIn, brokers, close };
}

/** A process and everything that it has started. */
export function family(pid) {
  const parents = allProcesses().map((each) => [each, Number(statFields(each)[1])]);
  const descend = (id) => [
    id,
    ...parents.filter(([, parent]) => parent === id).flatMap(([child]) => descend(child)),
  ];
  return descend(pid);
}

export function untilGone(pids, timeout = 15_000) {
  return vi.waitFor(
    () => {
      // A zombie has ended: in a container there may be no init to reap it.
      const left = pids.filter((pid) => !['', 'Z'].includes(statFields(pid)[0]));
      if (left.length > 0) throw new Error(`Still running: ${left.join(', ')}`);
    },
    { timeout },
  );
}

function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

function allProcesses() {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** The state, the parent's id, and so on. */
function statFields(pid) {
  return readProc(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ');
}

function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
