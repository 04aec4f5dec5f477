import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { family, untilGone } from '../support/cli.js';
import { connect } from '../support/client.js';
import { startSite } from '../support/site.js';
import { PASSWORD, sent } from './rig.js';

/** A broker of its own, with a page that sends what is typed into it. */
async function typeInto(type, flags, env) {
  const site = await startSite();
  const glovebox = await connect(['--allow', site.origin, ...flags], { env });
  onTestFinished(() => glovebox.close().finally(site.close));
  const url = site.page(
    `<input type=${type} aria-label=Entry onchange="fetch('/in/private', {method: 'POST', body: value, keepalive: true})">`,
  );
  await glovebox.call('navigate', { url });
  await glovebox.call('type', { target: 'textbox "Entry"', text: PASSWORD });
  return { site, glovebox, ...(await glovebox.call('press_key', { key: 'Tab' })) };
}

test.each([
  ['its client goes', ({ client }) => client.close()],
  ['it is killed', ({ pid }) => process.kill(pid, 'SIGKILL')],
])('a held request does not leave when a broker ends because %s', async (_, end) => {
  const { site, glovebox, text } = await typeInto('password', ['--notify', 'off']);
  expect(text).toMatch(/^approval_pending/);
  const processes = family(glovebox.pid);
  await end(glovebox);
  await untilGone(processes);
  expect(sent(site)).toEqual([]);
});

test('the same request leaves when it holds no secret', async () => {
  const { site } = await typeInto('text', ['--notify', 'off']);
  await expect.poll(() => sent(site)).toHaveLength(1);
});

test.runIf(process.platform === 'linux')(
  'the desktop is told the site and the ask, and no more',
  async () => {
    const folder = mkdtempSync(join(tmpdir(), 'glovebox-desktop-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const told = join(folder, 'told');
    writeFileSync(told, '');
    writeFileSync(join(folder, 'notify-send'), `#!/bin/sh\nprintf '%s\\n' "$@" >> '${told}'\n`, {
      mode: 0o755,
    });
    const { site, text } = await typeInto('password', [], {
      PATH: folder + delimiter + process.env.PATH,
    });
    await expect
      .poll(() => readFileSync(told, 'utf8').split('\n'))
      .toEqual([
        '--app-name=Glovebox',
        '--',
        'Glovebox needs you',
        `The page is sending a password or payment details by itself. ${site.origin} (ask ${/ask (\w+)\)/.exec(text)[1]})`,
        '',
      ]);
  },
);
