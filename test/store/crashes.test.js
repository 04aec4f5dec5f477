import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { readAudit } from '../../src/store/audit.ts';
import { Grants } from '../../src/store/grants.ts';
import { claimPort, isOwnPort } from '../../src/store/own-ports.ts';
import { changePrivateFile } from '../../src/store/private-file.ts';
import { Vault } from '../../src/store/vault.ts';
import { account, grant, run, start, useHome, useWriter } from './home.js';

const home = useHome();
const writer = useWriter();
const together = (job, count) =>
  Promise.all(['a', 'b', 'c'].map((name) => run(writer(job, name, count))));
/** A limit on file size cuts a write short and then fails the next, as a full disk does. */
const cramped = (command) => ['sh', '-c', 'ulimit -f 8; exec "$@"', 'sh', ...command];

test('three processes at once lose no account, grant or log line', async () => {
  await together('vault', 5);
  await together('grants', 20);
  await together('audit', 2000);
  expect(await new Vault().accounts()).toHaveLength(15);
  expect(new Grants().list()).toHaveLength(60);

  const entries = await readAudit({}, expect.unreachable);
  for (const name of ['a', 'b', 'c']) {
    const own = entries.filter(({ session }) => session === name).map(({ ms }) => ms);
    expect(own).toEqual([...Array(2000).keys()]);
  }
  expect(readdirSync(home.state('audit')).length).toBeGreaterThan(20);
});

test.each([
  ['vault', () => new Vault().accounts()],
  ['grants', () => new Grants().read()],
  ['audit', () => readAudit()],
])('kill -9 loses nothing that was confirmed: %s', async (job, read) => {
  const child = start(writer(job, 'a', 1e6, job === 'audit' ? 100 : 200_000));
  let confirmed = 0;
  for await (const _ of createInterface(child.stdout))
    if (++confirmed === 10) child.kill('SIGKILL');
  expect((await read()).length).toBeGreaterThanOrEqual(confirmed);
  expect(confirmed).toBeGreaterThanOrEqual(10);
});

test("a killed writer's lock and draft are cleared by the next", async () => {
  mkdirSync(home.state('grants.json.lock'));
  utimesSync(home.state('grants.json.lock'), new Date(), new Date(Date.now() - 4500));
  writeFileSync(home.state('grants.json.1234.draft'), '{"vers');
  await new Grants().add(grant('https://a.example'));
  expect(readdirSync(home.state())).toEqual(['grants.json']);
});

test('a writer that lost its lock starts again from what its rival wrote', async () => {
  const file = home.state('file');
  await changePrivateFile(file, (text) => {
    if (text === undefined) writeFileSync(file, 'rival ');
    return `${text ?? ''}mine`;
  });
  expect(readFileSync(file, 'utf8')).toBe('rival mine');
});

test('a write that runs out of room leaves the vault as it was', async () => {
  await new Vault().add(account('shop'));
  const { status, stderr } = await run(cramped(writer('vault', 'a', 1, 100_000)));
  expect([status, stderr]).toEqual([1, expect.stringMatching(/cannot be written.*unchanged/)]);
  expect(await new Vault().accounts()).toEqual([account('shop')]);
  expect(readdirSync(home.state())).toEqual(['vault.json']);
});

test('a log that runs out of room says so once, and its torn line harms no other', async () => {
  const { status, stderr } = await run(cramped(writer('audit', 'a', 100, 100)));
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^.*cannot be written.*\n$/)]);
  expect(readFileSync(home.state('audit/00000001.jsonl'), 'utf8')).not.toMatch(/\n$/);
  await run(writer('audit', 'b', 1));
  const lines = readFileSync(home.state('audit/00000001.jsonl'), 'utf8').trimEnd().split('\n');
  expect(JSON.parse(lines.at(-1))).toMatchObject({ session: 'b' });
});

test('a port is own from its claim to the release of the last one', () => {
  expect(isOwnPort(7001)).toBe(false);
  const [first, second] = [claimPort(7001), claimPort(7001)];
  expect([isOwnPort(7001), isOwnPort(7002)]).toEqual([true, false]);
  first();
  expect(isOwnPort(7001)).toBe(true);
  second();
  expect(isOwnPort(7001)).toBe(false);
});

test('a claim ends with its process', async () => {
  const child = start(writer('port', 7001, 1));
  await once(child.stdout, 'data');
  expect(isOwnPort(7001)).toBe(true);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(isOwnPort(7001)).toBe(false);
});

test.runIf(process.platform === 'linux')('a reused process id holds no claim', () => {
  const folder = `${home.path}/run/ports/7001`;
  const release = claimPort(7001);
  const fields = readdirSync(folder)[0].split('_');
  release();
  writeFileSync(`${folder}/${fields.with(2, '1').join('_')}`, '');
  writeFileSync(`${folder}/${fields.with(4, 'b007').join('_')}`, '');
  expect(isOwnPort(7001)).toBe(false);
  writeFileSync(`${folder}/v2_later`, '');
  expect(isOwnPort(7001)).toBe(true);
});
