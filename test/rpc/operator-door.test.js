import { setMaxListeners } from 'node:events';
import { closeSync, readFileSync, writeSync } from 'node:fs';
import { mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { brokerLog, keepBrokerLogSmall, openBrokerLog } from '../../src/rpc/broker-log.ts';
import { Brokers } from '../../src/rpc/brokers.ts';
import { openOperatorDoor } from '../../src/rpc/operator-door.ts';

let home, stop, doors;

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'glovebox-operator-'));
  vi.stubEnv('GLOVEBOX_HOME', home);
  stop = new AbortController();
  setMaxListeners(0, stop.signal);
  doors = [];
});

afterEach(async () => {
  stop.abort();
  await Promise.all(doors.map(({ closed }) => closed));
  vi.useRealTimers();
  vi.unstubAllEnvs();
  await rm(home, { recursive: true });
});

/** A door in front of controls that record who listens. */
async function open(project = '/project', signal = stop.signal) {
  const listeners = new Set();
  function listen(listener) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  const controls = {
    asks: () => [],
    sessions: () => [],
    subscribe: listen,
    watch: (_, onFrame) => listen(onFrame),
  };
  const door = openOperatorDoor(controls, project, signal);
  doors.push(door);
  await door.opened;
  return { controls, listeners, door };
}

const projects = async () => (await new Brokers().survey()).results.map(({ project }) => project);
const firstId = async () => (await new Brokers().survey()).results[0].broker;

test('only its user can open the socket, and closing removes it', async () => {
  const { door } = await open();
  const folder = join(home, 'run');
  const [name] = await readdir(folder);
  expect((await stat(folder)).mode & 0o777).toBe(0o700);
  expect((await stat(join(folder, name))).mode & 0o777).toBe(0o600);
  stop.abort();
  await door.closed;
  expect(await readdir(folder)).toEqual([]);
});

test('brokers that start together all stay reachable, though each of them sweeps', async () => {
  const names = Array.from({ length: 20 }, (_, at) => `/${at}`);
  await Promise.all(names.map((name) => open(name)));
  expect((await projects()).toSorted()).toEqual(names.toSorted());
});

test('homes too long for a socket share a folder, but not their brokers', async () => {
  for (const name of ['a', 'b']) {
    vi.stubEnv('GLOVEBOX_HOME', join(home, name.repeat(100)));
    await open(`/${name}`);
    expect(await projects()).toEqual([`/${name}`]);
  }
});

test('a door that cannot open says so, and stops nothing', async () => {
  await writeFile(join(home, 'run'), '');
  const write = vi.spyOn(process.stderr, 'write').mockReturnValueOnce(true);
  await open();
  expect(write.mock.calls[0][0]).toContain('Operator commands cannot reach this broker');
  write.mockRestore();
});

test.each([
  ['call', { tool: 'browser_snapshot', cwd: '/' }],
  ['retire', null],
  ['input', { session: 's', inputs: [{ type: 'script', text: '1' }] }],
  ['allow', { session: 's', origin: 'https://a.example', scope: 'once', by: 'ann' }],
])('%s with %j is not in the table', async (method, params) => {
  await open();
  await expect(new Brokers().request(await firstId(), method, params)).rejects.toMatchObject({
    code: 'invalid_input',
  });
});

test('following counts as watching for as long as it lasts, in later brokers too', async () => {
  const first = await open('/first');
  await projects();
  expect(first.listeners.size).toBe(0);

  const [following, secondStop] = [new AbortController(), new AbortController()];
  let seen = [];
  const report = (overviews) => (seen = overviews.map(({ project }) => project));
  const done = new Brokers().follow(report, following.signal);
  await vi.waitUntil(() => first.listeners.size === 1, 5000);
  await open('/second', secondStop.signal);
  await vi.waitFor(() => expect(seen).toEqual(['/first', '/second']), 5000);
  secondStop.abort();
  await vi.waitFor(() => expect(seen).toEqual(['/first']), 5000);

  following.abort();
  await done;
  await vi.waitUntil(() => first.listeners.size === 0, 5000);
});

test('a slow reader of frames gets the newest, and leaving ends the stream', async () => {
  const { listeners } = await open();
  const frames = new Brokers().frames(await firstId(), 's', stop.signal);
  const first = frames.next();
  await vi.waitUntil(() => listeners.size === 1, 5000);
  const [show] = listeners;
  show({ url: '1' });
  expect((await first).value).toEqual({ url: '1' });
  for (const url of ['2', '3', '4']) show({ url });
  expect((await frames.next()).value).toEqual({ url: '4' });
  await frames.return();
  await vi.waitUntil(() => listeners.size === 0, 5000);
});

test('a full broker log is set aside, and its writers go on', async () => {
  vi.useFakeTimers();
  const log = openBrokerLog();
  keepBrokerLogSmall();
  writeSync(log, 'x'.repeat(2 ** 20 + 1));
  vi.runOnlyPendingTimers();
  writeSync(log, 'later');
  closeSync(log);
  expect(readFileSync(brokerLog(), 'utf8')).toBe('later');
  expect((await stat(`${brokerLog()}.1`)).size).toBe(2 ** 20 + 1);
});
