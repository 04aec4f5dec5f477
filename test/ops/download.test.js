import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findBrowser } from '../../src/jail/find.ts';
import { downloadBrowser } from '../../src/ops/download.ts';
import { setup } from '../../src/ops/setup.ts';
import { bareMachine } from './machine.js';

// As on a machine with no browser of its own.
vi.mock('../../src/jail/programs.ts', async (original) => {
  const programs = await original();
  return { ...programs, isProgram: (file) => file.startsWith('/tmp/') && programs.isProgram(file) };
});

/** A zip archive that stores one executable file. */
function zip(name, content) {
  const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const longs = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
  const sizes = longs(crc32(content), content.length, content.length);
  const about = join(words(10, 0, 0, 0, 33), sizes, words(name.length, 0));
  const file = join('PK\x03\x04', about, name, content);
  const entry = join(
    'PK\x01\x02',
    words(0x30a),
    about,
    words(0, 0, 0),
    longs(0o100755 << 16, 0),
    name,
  );
  return join(
    file,
    entry,
    'PK\x05\x06',
    words(0, 0, 1, 1),
    longs(entry.length, file.length),
    words(0),
  );
}

async function ubuntuWithMirror(version) {
  const machine = bareMachine({ family: ['ubuntu', 'debian'] });
  machine.program('bwrap');
  machine.program('certutil');
  const mirror = { version, downloads: [], send: (response, archive) => response.end(archive) };
  const server = createServer(({ url }, response) => {
    if (url === '/LATEST_RELEASE_STABLE') return response.end(mirror.version);
    mirror.downloads.push(url);
    mirror.send(
      response,
      zip('chrome-headless-shell-linux64/chrome-headless-shell', mirror.version),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  vi.stubEnv('GLOVEBOX_BROWSER_MIRROR', `http://127.0.0.1:${server.address().port}/`);
  vi.stubEnv('no_proxy', '*');
  const cached = () => readdirSync(path.join(machine.folder, 'cache'), { recursive: true });
  return { ...machine, mirror, cached, setup: () => setup({}, machine.print, machine.system) };
}

test('the headless shell is downloaded once, and given its libraries', async () => {
  const machine = await ubuntuWithMirror('900.0.1.2');
  const lacking = "printf '\\tlibnss3.so => not found\\n\\tlibasound.so.2 => not found\\n'";
  machine.program('ldd', `[ -e ${machine.folder}/calls ] || ${lacking}`);
  expect(await machine.setup()).toBe(true);
  expect(await machine.setup()).toBe(true);
  expect(readFileSync(findBrowser(), 'utf8')).toBe('900.0.1.2');
  expect(machine.mirror.downloads).toEqual([
    '/900.0.1.2/linux64/chrome-headless-shell-linux64.zip',
  ]);
  expect(machine.calls()).toEqual([
    'apt-get update',
    'apt-get satisfy -y --no-install-recommends libnss3 libasound2t64 | libasound2',
  ]);
  expect(machine.printed()).toContain("libnss3 'libasound2t64 | libasound2'");
});

test('an old download is replaced, but only by a whole one', async () => {
  const machine = await ubuntuWithMirror('120.0.1.2');
  await machine.setup();
  const { send } = machine.mirror;
  Object.assign(machine.mirror, {
    version: '900.0.1.2',
    send: (response) => response.end('no zip'),
  });
  expect(await machine.setup()).toBe(false);
  expect(readFileSync(findBrowser(), 'utf8')).toBe('120.0.1.2');

  machine.mirror.send = send;
  expect(await machine.setup()).toBe(true);
  expect(readFileSync(findBrowser(), 'utf8')).toBe('900.0.1.2');
  expect(machine.cached().join()).not.toMatch(/120\.0|draft/);
});

test('a download that is cut off fails, and leaves nothing', async () => {
  const machine = await ubuntuWithMirror('900.0.1.2');
  machine.mirror.send = (response) =>
    response.setHeader('content-length', 1000).write('PK', () => response.destroy());
  await expect(downloadBrowser(machine.print, 1000)).rejects.toThrow(/stopped sending/);
  expect(machine.cached()).toEqual(['browsers']);
});

test("a mirror's answer is used only if it is a version number", async () => {
  const machine = await ubuntuWithMirror('../../elsewhere');
  expect(await machine.setup()).toBe(false);
  expect(machine.printed()).toContain('no version number');
  expect(machine.mirror.downloads).toEqual([]);
});
