import { readlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { launchBrowser } from '../../src/jail/launch.ts';
import { scratch, writeProgram } from './scratch.js';

const NAMESPACES = ['user', 'pid', 'ipc', 'net', 'mnt', 'uts'];

/** Runs `body` in the place of the browser, and gives what it returns. */
async function inPlaceOfBrowser(isolation, body, folder = scratch()) {
  const script = `
    const fs = require('node:fs');
    const attempt = (act) => { try { return act() ?? 'done'; } catch (error) { return error.code; } };
    (async () => { ${body} })().then((result) => fs.writeSync(4, JSON.stringify(result)));`;
  const quoted = `'${script.replaceAll("'", "'\\''")}'`;
  // With no #! line it passes for a real program, and the shell runs it itself.
  const program = `exec ${process.execPath} -e ${quoted}`;
  const browser = await launchBrowser({
    isolation,
    browser: writeProgram(path.join(folder, 'browser'), program),
  });
  onTestFinished(() => browser.close());
  const [answer] = await once(browser.output, 'data');
  return JSON.parse(answer);
}

test('each namespace is its own', async () => {
  const inside = await inPlaceOfBrowser(
    'jail',
    `return ${JSON.stringify(NAMESPACES)}.map((name) => fs.readlinkSync('/proc/self/ns/' + name));`,
  );
  expect(inside).toHaveLength(NAMESPACES.length);
  for (const name of NAMESPACES)
    expect(inside).not.toContain(readlinkSync(`/proc/self/ns/${name}`));
});

test.each(['jail', 'proxy'])('%s: not root, and none of the environment', async (isolation) => {
  vi.stubEnv('API_TOKEN', 'secret');
  onTestFinished(() => vi.unstubAllEnvs());
  const { uid, names, status } = await inPlaceOfBrowser(
    isolation,
    `return { uid: process.getuid(), names: Object.keys(process.env),
      status: fs.readFileSync('/proc/self/status', 'utf8') };`,
  );
  expect(uid).not.toBe(0);
  expect(status).toMatch(/CapEff:\t0+\n/);
  const ours = ['HOME', 'LANGUAGE', 'LC_CTYPE', 'TZ', 'TMPDIR', 'PWD', 'SHLVL', '_'];
  expect(names.filter((name) => !ours.includes(name))).toEqual([]);
});

test("no host file shows, not even one in the browser's own folder", async () => {
  const folder = scratch();
  writeFileSync(path.join(folder, 'notes.txt'), 'secret');
  const files = JSON.stringify([path.join(folder, 'notes.txt'), '/etc/passwd', '/sys', '/run']);
  const look = `return ${files}.map((file) => fs.existsSync(file));`;
  expect(await inPlaceOfBrowser('proxy', look, folder)).toEqual([true, true, true, true]);
  expect(await inPlaceOfBrowser('jail', look, folder)).toEqual([false, false, false, false]);
});

test('what can be written is memory of a fixed size', async () => {
  const { writes, megabytes } = await inPlaceOfBrowser(
    'jail',
    `const writable = [process.env.HOME, '/tmp', '/dev/shm'];
    return {
      writes: ['/', '/usr', '/etc', '/dev', ...writable].map((folder) =>
        attempt(() => fs.writeFileSync(folder + '/x', ''))),
      megabytes: writable.map((folder) => fs.statfsSync(folder)).map((s) => s.blocks * s.bsize / 2 ** 20),
    };`,
  );
  expect(writes).toEqual(['EROFS', 'EROFS', 'EROFS', 'EROFS', 'done', 'done', 'done']);
  expect(megabytes).toEqual([512, 256, 1024]);
});

test("there is no route, and the host's loopback is out of reach", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const dial = `return {
    dialled: await new Promise((resolve) => require('node:net')
      .connect(${server.address().port}, '127.0.0.1', () => resolve('connected'))
      .on('error', (error) => resolve(error.code))),
    interfaces: Object.keys(require('node:os').networkInterfaces()),
    routes: fs.readFileSync('/proc/net/route', 'utf8').trim().split('\\n').slice(1),
  };`;
  expect((await inPlaceOfBrowser('proxy', dial)).dialled).toBe('connected');
  expect(await inPlaceOfBrowser('jail', dial)).toEqual({
    dialled: 'ECONNREFUSED',
    interfaces: ['lo'],
    routes: [],
  });
});
