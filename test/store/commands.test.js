import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { AuditLog } from '../../src/store/audit.ts';
import { Grants } from '../../src/store/grants.ts';
import { Tokens } from '../../src/store/tokens.ts';
import { Vault } from '../../src/store/vault.ts';
import { useGlovebox } from './glovebox.js';
import { account, fixture, grant, run, start, useHome } from './home.js';

useHome();
const glovebox = useGlovebox();
const ADD = 'vault add shop --origin https://Shop.example/login --username ann';
const chrome = fixture('exports/chrome.csv');

test('vault add reads stdin, list shows no secret, and remove removes', async () => {
  const flags = '--via id.example --unattended --keep-state --totp';
  const input = '\ufeff top secret \r\njbsw y3dp ehpk 3pxp\r\n';
  expect(await run(glovebox(`${ADD} ${flags}`), { input })).toMatchObject({ status: 0 });
  const shown = { name: 'shop', origin: 'https://shop.example', via: ['https://id.example'] };
  expect(await new Vault().accounts()).toMatchObject([
    { ...shown, password: ' top secret ', totp: expect.stringContaining('JBSWY3DPEHPK3PXP') },
  ]);
  expect(JSON.parse((await run(glovebox('vault list --json'))).stdout)).toEqual([
    { ...shown, username: 'ann', totp: true, unattended: true, keep_state: true },
  ]);
  expect((await run(glovebox('vault list'))).stdout.split('\n')[1]).toBe(
    'shop  https://shop.example  ann       via https://id.example, TOTP, unattended, keeps state',
  );
  expect((await run(glovebox(ADD), { input: 'new' })).stderr).toMatch(/already has/);
  expect((await run(glovebox(`${ADD} --replace`), { input: 'new' })).status).toBe(0);
  expect((await run(glovebox('vault remove shop'))).status).toBe(0);
  expect((await run(glovebox('vault remove shop'))).status).toBe(1);
});

test.each([
  [ADD, '', /No password/],
  [ADD, 'one\ntwo\n', /more lines/],
  [ADD, Buffer.from([0xff]), /not UTF-8/],
  [ADD, 'x'.repeat(20_000), /longer than/],
  [`${ADD} --totp`, 'one\n', /No TOTP secret/],
  [`${ADD} --totp`, 'one\n123456\n', /neither base32/],
  [`${ADD} hunter2`, 'one', /too many arguments/],
  [`${ADD} --json`, 'one', /does not take --json/],
  ['token add ci --expires 30', '', /not a time/],
  ['token add ci --expires 2020-01-01', '', /not in the future/],
  ['log --since 2030-02-30', '', /not a time/],
  ['log --limit many', '', /not a count/],
])('wrong usage is named: %#', async (line, input, cause) => {
  const result = await run(glovebox(line), { input });
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
  expect(new Vault().exists).toBe(false);
});

test('import takes nothing unless it is picked, and nothing if one pick is wrong', async () => {
  const { status, stdout, stderr } = await run(glovebox('vault import', chrome), { input: '1\n' });
  expect(status).toBe(0);
  expect(stdout).toMatch(/2 +shop.example-2 +https:\/\/shop.example +bob/);
  expect(stdout).not.toMatch(/secret/);
  expect(stderr).toMatch(/Delete it/);
  for (const wrong of ['9', '5', 'other.example']) {
    const result = await run(glovebox('vault import', chrome, '--only', '1', '--only', wrong));
    expect(result.status).toBe(2);
  }
  expect(new Vault().exists).toBe(false);
});

test('import picks by number, name and origin, and overwrites only on request', async () => {
  const vault = new Vault();
  const mail = account('mail', { origin: 'https://mail.example:8443', username: 'ann' });
  const namesake = account('shop.example-2', { origin: 'https://other.example' });
  for (const each of [{ ...mail, unattended: true }, namesake]) await vault.add(each);

  const { stdout } = await run(glovebox('vault import --only 3 --only shop.example-2', chrome));
  expect(stdout).toMatch(/Skipped mail.example: the vault has it as mail/);
  expect(await vault.accounts()).toMatchObject([
    { password: mail.password },
    namesake,
    { name: 'shop.example-2-2', password: 'bob-secret', unattended: false, keepState: false },
  ]);
  await run(glovebox('vault import --only https://mail.example:8443 --replace', chrome));
  const accounts = await vault.accounts();
  expect(accounts).toHaveLength(3);
  expect(accounts).toContainEqual({ ...mail, password: 'mail-secret', unattended: true });
});

test('token add prints the token alone', async () => {
  const { stdout, stderr } = await run(glovebox('token add ann --operator --expires 30d'));
  expect([stdout, stderr]).toEqual([expect.stringMatching(/^\S+\n$/), '']);
  expect(new Tokens().verify(stdout.trim())).toEqual({ name: 'ann', operator: true });
  const [listed] = JSON.parse((await run(glovebox('token list --json'))).stdout);
  expect((Date.parse(listed.expires_at) - Date.now()) / 86_400_000).toBeCloseTo(30, 1);
  expect((await run(glovebox('token list'))).stdout).toMatch(/ann +operator/);
  await run(glovebox('token remove ann'));
  expect(new Tokens().verify(stdout.trim())).toBeUndefined();
});

test('grants are listed and removed', async () => {
  await new Grants().add(grant('https://a.example'));
  expect((await run(glovebox('grants'))).stdout).toMatch(/https:\/\/a.example +site +cli/);
  expect(JSON.parse((await run(glovebox('grants --json'))).stdout)).toEqual(new Grants().list());
  expect((await run(glovebox('grants remove https://a.example/'))).status).toBe(0);
  expect((await run(glovebox('grants remove https://a.example/'))).status).toBe(1);
  expect((await run(glovebox('grants list --json'))).stdout).toBe('[]\n');
});

test("log filters and follows, and a page's text stays text on its line", async () => {
  const log = new AuditLog();
  const detail = 'a\u001b[2J\u009b\u202e\nforged';
  log.write({ event: 'ask', session: 'one-ab12', detail });
  log.write({ event: 'call', session: 'two-cd34', tool: 'browser_click', outcome: 'ok', ms: 5 });

  expect((await run(glovebox('log --session one'))).stdout).toMatch(/^[ -~]*forged"\n$/);
  const { stdout } = await run(glovebox('log --json --event ask --since 1h --grep FORGED'));
  expect(stdout).toMatch(/^[ -~]*\n$/);
  expect(JSON.parse(stdout).detail).toBe(detail);

  const child = start(glovebox('log --follow --limit 1'));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  expect((await lines.next()).value).toMatch(/Z two-cd34 call browser_click ok ms=5$/);
  log.write({ event: 'session', session: 'three-ef56' });
  log.close();
  expect((await lines.next()).value).toMatch(/three-ef56 session$/);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
