import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { clickAt, key, keys } from './person.js';
import { PASSWORD, sent, useOperator } from './rig.js';

const rig = useOperator();
const { ok, refused, visit, operator } = rig;
const sessionName = async () => (await operator('overview')).sessions[0].session;
const field =
  '<input name=s id=s type=password aria-label=Password style="position:absolute;left:0;top:0">';

test('a pause stops a call in flight and every later one, in new sessions too', async () => {
  await visit('<p>Private');
  const inFlight = rig.call('wait_for', { text: 'never' });
  await expect.poll(() => operator('pause', {})).toHaveLength(1);
  expect((await inFlight).text).toMatch(/^paused: [^<]*$/);
  for (const tool of ['snapshot', 'take_screenshot', 'console_messages', 'tabs', 'close']) {
    expect(await refused('paused', tool)).not.toContain('untrusted');
  }
  await refused('paused', 'navigate', { url: rig.shop.origin, session: 'second' });
  expect(await ok('ask', { action: 'status' })).toBe(
    'The session is paused: the operator paused it.',
  );
  const waiting = rig.wait();
  await operator('resume', {});
  expect((await waiting).isError).toBe(false);
  expect(await ok('snapshot')).toContain('Private');
  await ok('close', { session: 'second' });
});

test('a person signs in, and neither the password nor the logs of that time reach the agent', async () => {
  rig.shop.page(
    ({ body }, response) =>
      response.end(
        `<p>Welcome</p><p>${new URLSearchParams(body).get('s').replace('&', '&amp;')}</p><script>console.log('During')</script>`,
      ),
    '/in',
  );
  await visit(`<form method=post action=/in>${field}</form><script>console.log('Before')</script>`);
  const session = await sessionName();
  await expect(operator('input', { session, inputs: key('x') })).rejects.toThrow(
    /not been taken over/,
  );
  const ask = await rig.asked('takeover', 'ask', { action: 'takeover', reason: 'Sign in, please' });
  await refused('paused', 'snapshot');
  await operator('takeOver', { session });
  await refused('paused', 'ask', { action: 'cancel' });
  expect((await operator('nextFrame', { session })).width).toBe(1280);
  const inputs = [
    ...clickAt(10, 10),
    ...keys(PASSWORD.slice(0, 4)),
    { type: 'text', text: PASSWORD.slice(4) },
    ...key('Enter', 13),
  ];
  await operator('input', { session, inputs });
  await expect
    .poll(() => sent(rig.shop).map(({ body }) => new URLSearchParams(body).get('s')))
    .toEqual([PASSWORD]);
  await operator('resume', { session });

  const results = [
    (await rig.wait()).text,
    await ok('console_messages', { all: true }),
    await ok('network_requests', { all: true }),
  ].join('\n');
  expect(results).toContain('Welcome\n[redacted]');
  expect(results + rig.stored()).not.toMatch(/c0rr|Before|POST http/);
  expect((await rig.asks()).find(({ ask_id }) => ask_id === ask.ask_id).status).toBe('allowed');
  expect(await ok('find', { text: 'c0r' })).toContain('Matches: 0.');
});

test('what a person left in a field cannot be shown, copied or edited', async () => {
  await visit(
    `${field}<p style="margin-top:60px"><button onclick="s.type = 'text'">Show</button><input aria-label=Notes>`,
  );
  const session = await sessionName();
  await operator('takeOver', { session });
  await operator('input', {
    session,
    inputs: [
      ...clickAt(10, 10),
      { type: 'composition', text: 'mi' },
      { type: 'text', text: '密码是秘密的' },
    ],
  });
  await operator('resume', { session });
  expect(await rig.click('button "Show"')).not.toContain('密');
  await rig.click('textbox "Password"');
  for (const chord of ['Control+c', 'Control+x', 'Backspace', 'a'])
    await refused('denied', 'press_key', { key: chord });
  await rig.click('textbox "Notes"');
  await refused('denied', 'press_key', { key: 'Control+v' });
  const png = PNG.sync.read(
    Buffer.from(
      (await rig.call('take_screenshot', { target: 'textbox "Password"' })).images[0].data,
      'base64',
    ),
  );
  expect(new Set(png.data)).toEqual(new Set([0x88, 0xff]));
});

test('a preview cannot be taken over', async () => {
  await ok('preview', { html: field });
  await refused('denied', 'ask', { action: 'takeover' });
  await expect(operator('takeOver', { session: await sessionName() })).rejects.toThrow(/preview/);
});

test('a wait outlasts a pause, also when an ask has ended meanwhile', async () => {
  const ask = await rig.asked('site_access', 'ask', { action: 'access', url: rig.stranger.origin });
  await operator('pause', {});
  await rig.approve(ask);
  const waiting = rig.wait();
  await ok('ask', { action: 'status' });
  await operator('resume', {});
  expect((await waiting).text).toMatch(/^The operator approved/);
});
