import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Grants } from '../../src/store/grants.ts';
import { Tokens } from '../../src/store/tokens.ts';
import { captureStderr, grant, useHome } from './home.js';

const home = useHome();

test('a broker keeps one array of grants until another changes the file', async () => {
  const [broker, other] = [new Grants(), new Grants()];
  expect(broker.list()).toBe(broker.list());
  await other.add(grant('https://A.example:443'));
  const first = broker.list();
  expect(first).toEqual([grant('https://a.example')]);

  await other.add(grant('https://a.example'));
  expect(await other.remove('https://a.example:8443')).toBe(false);
  expect(broker.list()).toBe(first);

  await other.add(grant('https://a.example', 'assets'));
  expect(broker.list()).toHaveLength(2);
  expect(await other.remove('a.example')).toBe(true);
  expect(broker.list()).toEqual([]);
});

test('a grant that is no exact origin grants nothing, and is reported once', async () => {
  const stderr = captureStderr();
  const grants = new Grants();
  await expect(grants.add(grant('*'))).rejects.toMatchObject({ code: 'invalid_input' });
  writeFileSync(home.state('grants.json'), JSON.stringify({ version: 1, items: [grant('*')] }));
  expect([grants.list(), grants.list()]).toEqual([[], []]);
  expect(stderr).toEqual([expect.stringMatching(/grants.json is damaged: items.0.origin/)]);
});

test('a token is stored hashed, and works until it expires or is removed', async () => {
  const [broker, operator] = [new Tokens(), new Tokens()];
  const agent = await operator.add('ci');
  const expires = new Date(Date.now() + 60_000);
  const brief = await operator.add('ann', { operator: true, expires });
  const stored = readFileSync(home.state('tokens.json'), 'utf8');
  expect(stored).not.toContain(agent.slice(4, 20));
  await expect(operator.add('ci')).rejects.toMatchObject({ code: 'invalid_input' });

  expect(broker.verify(agent)).toEqual({ name: 'ci', operator: false });
  expect(broker.verify(brief)).toEqual({ name: 'ann', operator: true });
  for (const wrong of ['', `${agent}x`, JSON.parse(stored).items[0].sha256]) {
    expect(broker.verify(wrong)).toBeUndefined();
  }
  expect(await operator.remove('ci')).toBe(true);
  expect(broker.verify(agent)).toBeUndefined();
  vi.spyOn(Date, 'now').mockReturnValue(expires.getTime());
  expect(broker.verify(brief)).toBeUndefined();
});
