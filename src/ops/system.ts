import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { findProgram } from '../jail/programs.ts';

const MANAGERS = ['apt-get', 'dnf', 'pacman', 'zypper', 'apk'] as const;

export type Manager = (typeof MANAGERS)[number];

/** What decides how things get installed on a machine. */
export interface System {
  platform: NodeJS.Platform;
  arch: string;
  /** The distribution's id, then the ids of those that it derives from. */
  family: string[];
  manager?: Manager;
  root: boolean;
  /** Whether someone is there to type a password. */
  terminal: boolean;
  hasFonts(): boolean;
}

/** An ordinary user's PATH often lacks the folders of programs meant for root. */
export function findSystemProgram(name: string): string | undefined {
  return findProgram(name, ['/usr/sbin', '/sbin']);
}

export function thisSystem(): System {
  const linux = process.platform === 'linux';
  const file = ['/etc/os-release', '/usr/lib/os-release'].find(existsSync);
  const release = (file ? parseEnv(readFileSync(file, 'utf8')) : {}) as NodeJS.Dict<string>;
  return {
    platform: process.platform,
    arch: process.arch,
    family: `${release.ID ?? ''} ${release.ID_LIKE ?? ''}`.split(' ').filter(Boolean),
    manager: linux ? MANAGERS.find(findSystemProgram) : undefined,
    root: process.getuid?.() === 0,
    terminal: process.stdin.isTTY === true,
    hasFonts,
  };
}

function hasFonts(): boolean {
  const folder = '/usr/share/fonts';
  if (!existsSync('/etc/fonts/fonts.conf') || !existsSync(folder)) return false;
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.some((file) => /\.(ttf|ttc|otf)$/i.test(file));
}
