import { readlinkSync } from 'node:fs';
import { chown, lstat, mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { browserUser, openToAll } from './nobody.ts';
import type { HomeFile } from './process.ts';
import { execute } from './programs.ts';

/** A private folder for one browser, whose name says which process it belongs to. */
export async function createHome(files: HomeFile[]): Promise<string> {
  const home = await mkdtemp(path.join(parentFolder(), `${prefix()}${process.pid}-`));
  for (const { name, content } of files) {
    await mkdir(path.dirname(path.join(home, name)), { recursive: true });
    await writeFile(path.join(home, name), content);
  }
  const user = browserUser();
  if (user) {
    for (const name of [...(await readdir(home, { recursive: true })), '.']) {
      await chown(path.join(home, name), user.uid, user.gid);
    }
  }
  return home;
}

/** Leaves alone what belongs to neither this user nor its browser's. */
export async function removeHome(home: string): Promise<void> {
  const user = browserUser();
  const { uid } = await lstat(home);
  // As root, a link swapped in during the walk could turn the removal on any file.
  if (uid === user?.uid) await execute('/bin/rm', ['-rf', '--', home], { ...user, cwd: '/' });
  else if (uid === (process.getuid?.() ?? uid)) {
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Removes the homes of brokers that are no longer running. */
export async function sweepHomes(): Promise<void> {
  const parent = parentFolder();
  const pattern = new RegExp(`^${prefix()}(\\d+)-\\w{6}$`);
  for (const name of await readdir(parent)) {
    const pid = pattern.exec(name)?.[1];
    if (!pid || isRunning(Number(pid))) continue;
    // If this fails, another start is sweeping it too, or the next one will.
    await removeHome(path.join(parent, name)).catch(() => {});
  }
}

function parentFolder(): string {
  return browserUser() && !openToAll(tmpdir(), 0o3) ? '/tmp' : tmpdir();
}

/** A process id means nothing outside its PID namespace, and sandboxes often share one /tmp. */
function prefix(): string {
  const namespace = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '0';
  return `glovebox-${Number(namespace.replace(/\D/g, '')).toString(36)}-`;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
