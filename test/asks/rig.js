import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, expect } from 'vitest';
import { Connection } from '../../src/rpc/connection.ts';
import { createAuthority } from '../support/certificates.js';
import { bin } from '../support/client.js';
import { startSite, useBrowser } from '../support/site.js';

export const PASSWORD = 'c0rrect h&rse';
const PASSPHRASE = { GLOVEBOX_VAULT_PASSPHRASE: 'for tests only' };

/**
 * Glovebox with three HTTPS sites allowed, `shop`, its `sibling` and `partner`, a fourth, `stranger`, that is public
 * but unlisted, and an operator. Each test gets a new session.
 */
export function useOperator(flags = () => []) {
  const authority = createAuthority();
  const hosts = {
    shop: 'shop.test',
    sibling: 'ads.shop.test',
    partner: 'partner.test',
    stranger: 'stranger.test',
  };
  const names = Object.keys(hosts);
  const rig = useBrowser(
    async () => {
      for (const name of names) {
        rig[name] = await startSite('11.0.5.1', {
          name: hosts[name],
          tls: authority.issue(hosts[name]),
        });
      }
      return [
        ['--ca-file', authority.file, '--notify', 'off'],
        names.flatMap((name) => ['--resolve', `${hosts[name]}=11.0.5.1`]),
        [rig.shop, rig.sibling, rig.partner].flatMap(({ origin }) => ['--allow', origin]),
        await flags(rig),
      ].flat();
    },
    { env: PASSPHRASE },
  );

  let door;
  const everyFile = (folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  async function operator(method, params = null) {
    if (!door) {
      const sockets = () =>
        everyFile(rig.glovebox.home).filter((path) => statSync(path).isSocket());
      await expect.poll(sockets).toHaveLength(1);
      door = await Connection.open(sockets()[0]);
    }
    return door.request(method, params && { by: 'tester', ...params });
  }
  const asks = async () => (await operator('overview')).asks;
  const pending = async () => (await asks()).filter(({ status }) => status === 'pending');

  afterEach(async () => {
    for (const { ask_id: id } of await pending()) await operator('answer', { id, allow: false });
    await operator('resume', {});
    await rig.ok('close');
    for (const name of names) rig[name].requests.length = 0;
  });
  afterAll(() => {
    door?.close();
    for (const name of names) rig[name].close();
    authority.remove();
  });

  return Object.assign(rig, {
    operator,
    asks,
    pending,
    visit: (html, site = rig.shop) => rig.ok('navigate', { url: site.page(html) }),
    wait: () => rig.call('ask', { action: 'wait' }),
    /** Makes a call that must ask, and gives the ask. */
    async asked(kind, name, args) {
      const [, id] = /ask (\w+)\)/.exec(await rig.refused('approval_pending', name, args));
      const ask = (await asks()).find(({ ask_id }) => ask_id === id);
      expect(ask).toMatchObject({ kind, status: 'pending' });
      return ask;
    },
    approve: ({ ask_id: id }, more) => operator('answer', { id, allow: true, ...more }),
    deny: ({ ask_id: id }) => operator('answer', { id, allow: false }),
    /** Runs an operator's command, with `input` on its stdin. */
    command: (words, input) =>
      execFileSync(process.execPath, [bin, ...words], {
        input,
        encoding: 'utf8',
        stdio: 'pipe',
        env: { ...process.env, ...PASSPHRASE, GLOVEBOX_HOME: rig.glovebox.home },
      }),
    /** Everything that Glovebox has written. */
    stored: () =>
      everyFile(rig.glovebox.home)
        .filter((path) => statSync(path).isFile())
        .map((path) => readFileSync(path, 'latin1'))
        .join('\n'),
  });
}

export const sent = (site, path = '/in') => site.requests.filter(({ url }) => url.startsWith(path));
