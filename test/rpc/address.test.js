import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmod,
  chown,
  mkdir,
  mkdtemp,
  realpath,
  rm,
  stat,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { doorAddress } from '../../src/rpc/address.ts';
import { listen } from '../../src/rpc/listen.ts';
import { findProject, workspaceOf } from '../../src/rpc/project.ts';

let base, runtime;
const address = (project = '/project') => doorAddress(runtime, project, 'agent');

beforeEach(async () => {
  base = await realpath(await mkdtemp(join(tmpdir(), 'glovebox-address-')));
  runtime = join(base, 'run');
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(base, { recursive: true });
});

function newServer() {
  const server = createServer();
  onTestFinished(() => void server.close());
  return server;
}

test('only its user can open the folder or the socket', async () => {
  expect(await listen(newServer(), address())).toBe(true);
  expect((await stat(runtime)).mode & 0o777).toBe(0o700);
  expect((await stat(address().socket)).mode & 0o777).toBe(0o600);
});

test('a folder that others can enter is refused', async () => {
  address();
  await chmod(runtime, 0o711);
  expect(address).toThrow('open to other users');
});

test('a link in place of the folder is refused', async () => {
  await mkdir(join(base, 'elsewhere'), 0o700);
  await symlink(join(base, 'elsewhere'), runtime);
  expect(address).toThrow('is a link');
});

test.runIf(process.getuid() === 0)("another user's folder is refused", async () => {
  address();
  await chown(runtime, 65534, 65534);
  expect(address).toThrow('another user');
});

test('a folder that cannot be made is named, with the cause', async () => {
  await writeFile(runtime, '');
  expect(address).toThrow(`${runtime} (EEXIST)`);
});

test('homes and projects keep apart, also where the path is too long for a socket', () => {
  const sockets = [base, join(base, '长'.repeat(30)), join(base, '长'.repeat(31))].flatMap((home) =>
    ['/a', '/b'].map((project) => doorAddress(join(home, 'run'), project, 'agent').socket),
  );
  expect(new Set(sockets).size).toBe(6);
  for (const socket of sockets) expect(Buffer.byteLength(socket)).toBeLessThan(104);
});

test('of many that find a dead socket at once, one takes it', async () => {
  const script = `net.createServer().listen(process.argv[1], () => process.kill(process.pid, 9))`;
  await once(spawn(process.execPath, ['-e', script, address().socket]), 'exit');
  expect((await stat(address().socket)).isSocket()).toBe(true);

  const taken = await Promise.all(Array.from({ length: 8 }, () => listen(newServer(), address())));
  expect(taken.filter(Boolean)).toHaveLength(1);
});

test('a lock left by a killed broker is overcome', async () => {
  await mkdir(address().lock);
  expect(await listen(newServer(), address())).toBe(true);
});

test('the project is the enclosing checkout, unless that is the home folder', async () => {
  vi.stubEnv('HOME', base);
  for (const folder of ['.git', 'app/.git', 'app/src', 'notes']) {
    await mkdir(join(base, folder), { recursive: true });
  }
  expect(findProject(join(base, 'app/src'))).toBe(join(base, 'app'));
  expect(findProject(join(base, 'notes'))).toBe(join(base, 'notes'));
  expect(workspaceOf(join(base, 'app'))).toBe(join(base, 'app'));
  expect(workspaceOf(findProject(base))).toBeUndefined();
  expect(workspaceOf(findProject('/'))).toBeUndefined();
});
