// The fixtures are files as a release wrote them. Never regenerate one: add the next version's.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readAudit } from '../../src/store/audit.ts';
import { Grants } from '../../src/store/grants.ts';
import { Tokens } from '../../src/store/tokens.ts';
import { Vault } from '../../src/store/vault.ts';
import { account, fixture, grant, useHome } from './home.js';

const home = useHome();

test('version 1 of every format opens whole', async () => {
  cpSync(fixture('v1'), home.state(), { recursive: true });
  expect(await new Vault().accounts()).toEqual([
    account('shop', {
      via: ['https://id.example'],
      totp: 'otpauth://totp/account?secret=JBSWY3DPEHPK3PXP',
      unattended: true,
      keepState: true,
      state: {
        cookies: [{ name: 'sid', value: '1', domain: 'shop.example' }],
        storage: [{ origin: 'https://shop.example', items: [['cart', '2']] }],
        saved_at: '2026-01-02T03:04:05.000Z',
      },
    }),
  ]);
  expect(new Grants().list()).toEqual([
    grant('https://a.example'),
    grant('https://cdn.example', 'assets'),
  ]);
  expect(new Tokens().verify('gbx_fixture')).toEqual({ name: 'ann', operator: true });
  expect(await readAudit()).toEqual([
    {
      version: 1,
      time: '2026-01-02T03:04:05.000Z',
      event: 'call',
      session: 'default-ab12',
      tool: 'browser_navigate',
      url: 'https://shop.example/?q=[redacted]',
      outcome: 'ok',
      status: 200,
    },
  ]);
});

describe.each([
  ['vault.json', () => new Vault().accounts(), () => new Vault().add(account('new'))],
  ['grants.json', async () => new Grants().read(), () => new Grants().add(grant('new.example'))],
  ['tokens.json', async () => new Tokens().list(), () => new Tokens().add('new')],
])('%s', (name, read, write) => {
  const good = readFileSync(fixture(`v1/${name}`), 'utf8');
  test.each([
    ['newer', good.replace('"version": 1', '"version": 2'), /version 2, from a newer Glovebox/],
    ['empty', '', /is damaged/],
    ['cut short', good.slice(0, 60), /is damaged/],
    ['without content', '{"version":1}', /is damaged/],
  ])('is refused and left alone when %s', async (_, text, cause) => {
    writeFileSync(home.state(name), text);
    await expect(read()).rejects.toThrow(cause);
    await expect(write()).rejects.toThrow(cause);
    expect(readFileSync(home.state(name), 'utf8')).toBe(text);
  });
});
