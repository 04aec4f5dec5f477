import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { type Installable, packagesChromium, packagesFor } from './package-names.ts';
import { findSystemProgram, type Manager, type System, thisSystem } from './system.ts';

export type Print = (line: string) => void;

interface Commands {
  refresh?: string[];
  install: string[];
}

function commandsFor(manager: Manager, packages: string[]): Commands {
  switch (manager) {
    case 'apt-get': {
      const verb = packages.some((name) => name.includes('|')) ? 'satisfy' : 'install';
      const aptGet = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
      return {
        refresh: ['apt-get', 'update'],
        install: [...aptGet, verb, '-y', '--no-install-recommends', ...packages],
      };
    }
    case 'dnf':
      return { install: ['dnf', 'install', '-y', ...packages] };
    case 'pacman':
      return {
        // Arch does not support newer lists over older packages, so only absent lists are fetched.
        refresh: existsSync('/var/lib/pacman/sync/core.db') ? undefined : ['pacman', '-Sy'],
        install: ['pacman', '-S', '--needed', '--noconfirm', ...packages],
      };
    case 'zypper':
      return {
        refresh: ['zypper', '--non-interactive', 'refresh'],
        install: ['zypper', '--non-interactive', 'install', '--no-recommends', ...packages],
      };
    case 'apk':
      return { install: ['apk', 'add', '--update-cache', ...packages] };
  }
}

/** Says what it will run, then runs it. `packages` are in the names of the system's manager. */
export async function installPackages(
  packages: string[],
  system: System & { manager: Manager },
  print: Print,
  dryRun = false,
): Promise<boolean> {
  const { refresh, install } = commandsFor(system.manager, [...new Set(packages)]);
  const sudo = system.root ? [] : ['sudo', ...(system.terminal ? [] : ['--non-interactive'])];
  const list = (prefix: string[]) => {
    for (const each of [refresh, install]) if (each) print(`  ${spell([...prefix, ...each])}`);
  };

  if (!system.root && !findSystemProgram('sudo')) {
    print('There is no sudo here. Run this as root, then try again:');
    list([]);
    return dryRun;
  }
  print(dryRun ? 'Would run:' : 'Running:');
  list(sudo);
  if (dryRun) return true;

  // One unreachable repository fails a refresh, though the others may have all that is needed.
  if (refresh) await run([...sudo, ...refresh], system);
  if (await run([...sudo, ...install], system)) return true;
  print('That failed. Once its cause is fixed, run this in a terminal, then try again:');
  list(sudo.slice(0, 1));
  return false;
}

/** Installs those of the named programs that are missing. */
export async function installPrograms(
  programs: Exclude<Installable, 'fonts' | 'headless-shell'>[],
  print: Print,
  system = thisSystem(),
): Promise<boolean> {
  const missing = programs.filter((name) => !findSystemProgram(name));
  const { manager } = system;
  const offered = missing.filter(
    (name) => manager && (name !== 'chromium' || packagesChromium(system)),
  );
  const lacking = missing.filter((name) => !offered.includes(name));
  if (lacking.length > 0)
    print(`This system has no package to install for: ${lacking.join(', ')}.`);
  if (!manager || offered.length === 0) return lacking.length === 0;

  const packages = offered.flatMap((name) => packagesFor(name, manager));
  return (await installPackages(packages, { ...system, manager }, print)) && lacking.length === 0;
}

function run([program = '', ...args]: string[], { terminal }: System): Promise<boolean> {
  return new Promise((resolve) => {
    // The manager's output goes to stderr, which leaves stdout to the caller.
    spawn(findSystemProgram(program) ?? program, args, {
      stdio: [terminal ? 'inherit' : 'ignore', 2, 2],
    })
      .once('error', () => resolve(false))
      .once('exit', (status) => resolve(status === 0));
  });
}

/** The command as a person would type it into a shell. */
function spell(command: string[]): string {
  const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  return command.map((word) => (/^[\w=:.+-]+$/.test(word) ? word : quote(word))).join(' ');
}
