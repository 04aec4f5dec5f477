import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { useGlovebox } from './glovebox.js';
import { run, start, useHome } from './home.js';

const home = useHome();
const glovebox = useGlovebox();
const ADD = 'vault add shop --origin shop.example --username ann';
const has = (program) => spawnSync(program, ['--version']).status === 0;

/** A login of its own: a session bus, and a keyring whose files are in `name`. */
async function logIn(name) {
  const folder = `${home.path}/${name}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const env = { HOME: folder, XDG_DATA_HOME: folder, XDG_RUNTIME_DIR: folder };
  const script = 'echo "$DBUS_SESSION_BUS_ADDRESS"; read line';
  const bus = start(['dbus-run-session', '--', 'sh', '-c', script], env);
  const [address] = await once(createInterface(bus.stdout), 'line');
  Object.assign(env, { DBUS_SESSION_BUS_ADDRESS: address, GLOVEBOX_VAULT_PASSPHRASE: '' });
  const daemon = start(
    ['gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets'],
    env,
  );
  daemon.stdin.end('login password');
  const ended = Promise.all([once(bus, 'exit'), once(daemon, 'exit')]);
  function logOut() {
    daemon.kill();
    bus.stdin.end();
    return ended;
  }
  onTestFinished(logOut);

  const ask =
    'dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames';
  await vi.waitFor(
    async () =>
      expect((await run(ask.split(' '), { env })).stdout).toContain('freedesktop.secrets'),
    { timeout: 20_000, interval: 200 },
  );
  return { env, logOut };
}

describe.runIf(process.platform === 'linux')('the keyring', () => {
  test('without Secret Service there is no fallback, and no vault', async () => {
    const bus = `unix:path=${home.path}/no-bus`;
    const env = { GLOVEBOX_VAULT_PASSPHRASE: '', DBUS_SESSION_BUS_ADDRESS: bus };
    const { status, stderr } = await run(glovebox(ADD), { input: 'hunter2', env });
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^unavailable: The system keyring/),
    ]);
    expect(existsSync(home.state('vault.json'))).toBe(false);
  });

  test.runIf(has('gnome-keyring-daemon') && has('dbus-run-session'))(
    "the key outlasts a logout, and another user's keyring cannot replace it",
    async () => {
      const first = await logIn('ann');
      const added = await run(glovebox(ADD), { input: 'hunter2', env: first.env });
      expect(added).toMatchObject({ status: 0, stderr: '' });
      await first.logOut();
      const before = readFileSync(home.state('vault.json'));

      const other = await logIn('bob');
      const refused = await run(glovebox(`${ADD} --replace`), { input: 'x', env: other.env });
      expect(refused.stderr).toMatch(/does not hold the vault's key/);
      expect(readFileSync(home.state('vault.json'))).toEqual(before);

      // The file says where its key is, whatever passphrase is set.
      const again = await logIn('ann');
      const env = { ...again.env, GLOVEBOX_VAULT_PASSPHRASE: 'unrelated' };
      expect((await run(glovebox('vault list'), { env })).stdout).toMatch(/shop +https/);
      await Promise.all([other.logOut(), again.logOut()]);
    },
  );
});
