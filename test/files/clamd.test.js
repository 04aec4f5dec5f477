import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { findProgram } from '../../src/jail/programs.ts';
import { savedPath, useFiles } from './rig.js';

const program = findProgram('clamd', ['/usr/sbin']);
const MARK = 'glovebox-test-signature-7f3a';

describe.skipIf(!program)('a real clamd', () => {
  let folder, daemon;
  const rig = useFiles(async () => {
    folder = mkdtempSync(join(tmpdir(), 'glovebox-clamd-'));
    const [socket, config] = [join(folder, 'clamd.sock'), join(folder, 'clamd.conf')];
    const signature = `Glovebox.Test:0:*:${Buffer.from(MARK).toString('hex')}\n`;
    writeFileSync(join(folder, 'test.ndb'), signature);
    const settings = [`DatabaseDirectory ${folder}`, `LocalSocket ${socket}`, 'StreamMaxLength 2M'];
    writeFileSync(config, `${settings.join('\n')}\n`);
    daemon = spawn(program, ['--foreground', '--config-file', config], { stdio: 'ignore' });
    await vi.waitUntil(() => existsSync(socket), { timeout: 30_000 });
    return ['--clamd', socket];
  });
  afterAll(() => {
    daemon.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  });

  test('stops a file that matches a signature, and no other', async () => {
    const words = 'words '.repeat(200_000);
    expect(await rig.get('bad.txt', words + MARK)).toMatch(/^denied: .*Glovebox\.Test/);
    expect(await rig.get('bad.sh', MARK)).toMatch(/^denied: .*Glovebox\.Test/);
    expect(savedPath(await rig.get('good.txt', words))).toMatch(/good\.txt$/);
    expect(savedPath(await rig.get('empty.txt', ''))).toMatch(/empty\.txt$/);
    expect(await rig.saved()).toEqual(['empty.txt', 'good.txt']);
  });

  test('a file that is too large for it is not released', async () => {
    expect(await rig.get('large.txt', 'words '.repeat(900_000))).toMatch(/^unavailable: /);
  });
});

describe('a scanner that fails', () => {
  let reply;
  const server = createServer((socket) =>
    socket.on('data', (data) => data.subarray(-4).equals(Buffer.alloc(4)) && socket.end(reply)),
  );
  const rig = useFiles(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return ['--clamd', `127.0.0.1:${server.address().port}`];
  });

  test('releases nothing unless it says that the file is clean', async () => {
    for (reply of ['', 'what?', 'stream: out of memory ERROR\0'])
      expect(await rig.get('failed.txt', 'words')).toMatch(/^unavailable: /);
    reply = 'stream: OK\0';
    await rig.get('clean.txt', 'words');
    server.close();
    expect(await rig.get('down.txt', 'words')).toMatch(/^unavailable: .*scanner is down/);
    expect(await rig.saved()).toEqual(['clean.txt']);
  });
});
