import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runParser } from '../../src/jail/parser.ts';

const run = (isolation, program, limits) =>
  runParser({
    isolation,
    program: Buffer.from(program),
    input: Buffer.alloc(0),
    seconds: 20,
    maxOutputBytes: 100_000,
    ...limits,
  });

test('the jail has no network', async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const dial = `import { connect } from 'node:net';
    connect(${server.address().port}, '127.0.0.1', () => console.log('connected'))
      .on('error', (error) => console.log(error.code));`;
  expect((await run('jail', dial)).text).not.toContain('connected');
  // From Node 25 on, the permission model denies the network too.
  if (!process.allowedNodeEnvironmentFlags.has('--allow-net'))
    expect((await run('proxy', dial)).text).toContain('connected');
});

describe.each(['jail', 'proxy'])('under %s isolation', (isolation) => {
  test('no file can be read', async () => {
    const read = `import { readFileSync } from 'node:fs';
      try { readFileSync(${JSON.stringify(import.meta.filename)}) } catch { console.log('refused') }`;
    expect(await run(isolation, read)).toEqual({ text: 'refused\n', status: 0 });
  });

  test('time, memory and output are bounded', async () => {
    const idle = 'setInterval(() => {}, 1000);';
    expect((await run(isolation, idle, { seconds: 1 })).status).toBe(null);
    const take = (megabytes) => run(isolation, `Buffer.alloc(${megabytes} * 2 ** 20)`);
    expect([(await take(100)).status, (await take(1500)).status]).toEqual([0, 1]);
    const { text, status } = await run(isolation, `console.log('a'.repeat(1e6)); ${idle}`);
    expect([text.length <= 100_000, status]).toEqual([true, null]);
  });
});
