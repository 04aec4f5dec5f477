import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Vault } from '../../src/store/vault.ts';
import { useGlovebox } from './glovebox.js';
import { fixture, useHome } from './home.js';

const home = useHome();
const glovebox = useGlovebox();
const ADD = 'vault add shop --origin shop.example --username ann --totp';

/** Runs a command in a terminal, which afterwards shows its status and echoes what is typed. */
function openTerminal(command) {
  const tmux = (...words) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', `${home.path}/tmux`, ...words], {
      encoding: 'utf8',
    });
  const script = '"$@"; echo "status $?"; read line';
  tmux('new-session', '-d', '-x', '160', 'sh', '-c', script, 'sh', ...command);
  const server = Number(tmux('display-message', '-p', '#{pid}'));
  onTestFinished(() => process.kill(server));
  const screen = () => tmux('capture-pane', '-p');
  return {
    screen,
    keys: (...keys) => tmux('send-keys', ...keys),
    shows: (text) =>
      vi.waitFor(() => expect(screen()).toContain(text), { timeout: 30_000, interval: 200 }),
  };
}

describe.runIf(spawnSync('tmux', ['-V']).status === 0)('on a terminal', () => {
  test('secrets are typed unseen, and the echo comes back', async () => {
    const terminal = openTerminal(glovebox(ADD));
    await terminal.shows('Enter the password');
    terminal.keys('hunter2 äx', 'BSpace', 'Enter');
    await terminal.shows('Enter the TOTP secret');
    terminal.keys('JBSWY3DPEHPK3PXP', 'Enter');
    await terminal.shows('status 0');
    expect(terminal.screen()).not.toMatch(/hunter2|JBSW/);
    expect(await new Vault().accounts()).toMatchObject([{ password: 'hunter2 ä' }]);
    terminal.keys('echoed');
    await terminal.shows('echoed');
  });

  test('Ctrl-C stores nothing', async () => {
    const terminal = openTerminal(glovebox(ADD));
    await terminal.shows('Enter the password');
    terminal.keys('hunter2', 'C-c');
    await terminal.shows('status 1');
    expect(new Vault().exists).toBe(false);
  });

  test('import asks which accounts, and asks again after a slip', async () => {
    const terminal = openTerminal(glovebox('vault import', fixture('exports/chrome.csv')));
    await terminal.shows('Import which?');
    terminal.keys('1 99', 'Enter');
    await terminal.shows('number 99.\nImport which?');
    terminal.keys('2, mail.example', 'Enter');
    await terminal.shows('status 0');
    const names = (await new Vault().accounts()).map(({ name }) => name);
    expect(names).toEqual(['shop.example-2', 'mail.example']);
  });
});
