import { expect, test } from 'vitest';
import { startSite } from '../support/site.js';
import { sent, useOperator } from './rig.js';

const rig = useOperator(({ site }) => ['--ask-webhook', site.page('', '/hook')]);
const { ok, refused, visit, asked, approve, deny, wait } = rig;
const far = (html = '<p>Far away') => rig.stranger.page(html);

test('an unlisted site asks for its exact origin, and opens on approval with no second call', async () => {
  const url = `${far()}?token=SECRET`;
  const ask = await asked('site_access', 'navigate', { url });
  expect(ask).toMatchObject({
    subject: rig.stranger.origin,
    scopes: ['once', 'session', 'always'],
  });
  expect(rig.stranger.requests).toEqual([]);
  await expect.poll(() => sent(rig.site, '/hook').at(-1)?.body).toContain(ask.ask_id);
  expect(JSON.parse(sent(rig.site, '/hook').at(-1).body)).toMatchObject({
    kind: 'site_access',
    url: rig.stranger.origin,
  });
  await approve(ask);
  expect(await ok('snapshot')).toContain('Far away');
  expect(rig.stored() + JSON.stringify(ask)).not.toContain('SECRET');
});

test('a look-alike name is shown in punycode, and a reason as the agent gave it', async () => {
  const ask = await asked('site_access', 'ask', {
    action: 'access',
    url: 'https://аpple.com/x',
    reason: 'To compare\nprices\u001b[2J',
  });
  expect(ask).toMatchObject({ url: 'https://xn--pple-43d.com/x', reason: 'To compare prices[2J' });
  expect(await ok('ask', { action: 'status' })).toContain(`${ask.ask_id} (site_access): pending`);
  await ok('ask', { action: 'cancel' });
  expect(await rig.pending()).toEqual([]);
});

test('a grant lasts for one visit, for the session, or until it is removed', async () => {
  const go = () => asked('site_access', 'navigate', { url: far() });
  await approve(await go(), { scope: 'once' });
  await wait();
  await ok('navigate', { url: far() });
  await visit('<p>Home');
  await approve(await go(), { scope: 'session' });
  await visit('<p>Home');
  await ok('navigate', { url: far() });
  await ok('close');
  await approve(await go(), { scope: 'always' });
  await ok('close');
  await ok('navigate', { url: far() });
  expect(rig.command(['grants', 'list'])).toContain(rig.stranger.origin);
  rig.command(['grants', 'remove', rig.stranger.origin]);
  await deny(await go());
  expect((await wait()).text).toMatch(/^denied: /);
});

test('a private origin asks only on request, with a warning and no "always"', async () => {
  const local = await startSite();
  const url = local.page('<p>Local');
  await refused('blocked_private', 'navigate', { url });
  await refused('blocked_scheme', 'ask', { action: 'access', url: 'file:///etc/passwd' });
  const ask = await asked('site_access', 'ask', { action: 'access', url });
  expect(ask.warning).toContain('private');
  await expect(approve(ask, { scope: 'always' })).rejects.toThrow(/scope/);
  await approve(ask, { scope: 'session' });
  expect(await ok('navigate', { url })).toContain('Local');
  local.close();
});

test('a held redirect goes on after approval, with its method and body', async () => {
  const back = rig.shop.page('<p>Back again');
  const provider = far((_, response) => response.writeHead(303, { location: back }).end());
  const start = rig.shop.page((_, response) =>
    response.writeHead(307, { location: provider }).end(),
  );
  await visit(
    `<form method=post action="${start}"><button name=request value=42>Go</button></form>`,
  );
  const ask = await asked('site_access', 'click', { target: 'button "Go"' });
  expect(rig.stranger.requests).toEqual([]);
  await approve(ask);
  expect((await wait()).text).toContain('Back again');
  expect(rig.stranger.requests).toMatchObject([{ method: 'POST', body: 'request=42' }]);
});

test('the page stays usable while its link waits', async () => {
  await visit(`<a href="${far()}">Out</a>`);
  const ask = await asked('site_access', 'click', { target: 'link "Out"' });
  expect(await ok('snapshot')).toContain('link "Out"');
  await approve(ask);
  expect((await wait()).text).toContain('Far away');
});

test("a page's refused hosts make one ask, which holds nothing up", async () => {
  const script = far((_, response) =>
    response.setHeader('content-type', 'text/javascript').end('document.write("Loaded")'),
  );
  expect(
    await visit(
      `<p>Page</p><script src="${script}"></script><img src="https://pictures.test/a.png">`,
    ),
  ).toContain('refused hosts');
  await ok('snapshot');
  const [ask, other] = await rig.pending();
  expect([ask.subject.split(' ').toSorted(), other]).toEqual([
    ['https://pictures.test', rig.stranger.origin],
    undefined,
  ]);
  await approve(ask);
  expect(await ok('navigate', { url: 'reload' })).toContain('Loaded');
  await refused('blocked_host', 'navigate', { url: script });
});

test('allowing a refused host grants what was refused, and answers its ask', async () => {
  const allow = async () => {
    const [{ session }] = (await rig.operator('overview')).sessions;
    await rig.operator('allow', { session, origin: rig.stranger.origin, scope: 'session' });
  };
  await visit(`<img src="${far()}">`);
  await allow();
  await refused('blocked_host', 'navigate', { url: far() });
  await ok('close');
  await asked('site_access', 'navigate', { url: far() });
  await allow();
  expect((await wait()).text).toContain('Far away');
});

test('a flood of asks is capped', async () => {
  for (let n = 0; n < 10; n++)
    await refused('approval_pending', 'navigate', { url: `https://site${n}.test/` });
  await refused('limit', 'navigate', { url: 'https://site10.test/' });
  expect(await rig.pending()).toHaveLength(10);
  await ok('close');
  expect(await rig.pending()).toEqual([]);
});

test('the log has a line for each call, connection, ask and answer', async () => {
  const url = far();
  const ask = await asked('site_access', 'navigate', { url: `${url}?q=private` });
  await approve(ask);
  await wait();
  const lines = rig
    .command(['log', '--json', '--session', ask.session])
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const has = (fields) => expect(lines).toContainEqual(expect.objectContaining(fields));
  has({ event: 'call', tool: 'browser_navigate', outcome: 'approval_pending' });
  has({ event: 'ask', ask_id: ask.ask_id, kind: 'site_access' });
  has({ event: 'answer', outcome: 'allowed', answered_by: 'tester' });
  has({ event: 'network', outcome: 'allowed', rule: expect.stringContaining('grant') });
  has({ event: 'call', outcome: 'ok', status: 200, url: expect.stringContaining(url) });
  expect(JSON.stringify(lines)).not.toContain('q=private');
});

test('a call waits for the answer while an operator is watching', async () => {
  await rig.operator('nextOverview');
  const call = ok('navigate', { url: far() });
  await expect.poll(rig.pending, { timeout: 20_000 }).toHaveLength(1);
  await approve((await rig.pending())[0]);
  expect(await call).toContain('Far away');
});
