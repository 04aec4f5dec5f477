import { TOTP } from 'otpauth';
import { afterEach, expect, test } from 'vitest';
import { PASSWORD, sent, useOperator } from './rig.js';

const rig = useOperator();
const { ok, refused, visit, asked, approve, wait } = rig;
const SEED = 'JBSWY3DPEHPK3PXPJBSWY3DP';
const form = (inner, action = '/in') =>
  `<form method=post action="${action}">${inner}<button>Continue</button></form>`;
const user = '<input name=u aria-label=Email>';
const password = '<input name=s id=s type=password aria-label=Password>';
const code = '<input name=c aria-label="Verification code" autocomplete=one-time-code>';
const posted = (site, path) =>
  sent(site, path).map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
const add = (flags = [], input = `${PASSWORD}\n`) =>
  rig.command(
    ['vault', 'add', 'shop', '--origin', rig.shop.origin, '--username', 'ann', ...flags],
    input,
  );
afterEach(() => rig.command(['vault', 'remove', 'shop']));

test('one ask signs in, and the password is in no result or file, even where the page echoes it', async () => {
  add();
  const echo = PASSWORD.replace('&', '&amp;');
  rig.shop.page(
    `<title>${echo}</title><p>Welcome</p><p>${echo}</p><p><b>c0rr</b>${echo.slice(4)}</p><p>${echo.toUpperCase().replace('&AMP;', '&amp;')}</p><input aria-label=Copy value="${echo}"><script>console.log(document.title)</script>`,
    '/in',
  );
  await visit(form(user + password));
  const ask = await asked('sign_in', 'sign_in');
  expect(await ok('snapshot')).not.toContain('(filled)');
  await approve(ask);
  const results = [
    (await wait()).text,
    await ok('console_messages'),
    await ok('tabs'),
    await ok('find', { regex: '/c0r/i' }),
  ].join('\n');
  expect(posted(rig.shop)).toEqual([{ u: 'ann', s: PASSWORD }]);
  expect(results).toMatch(/Signed in[^]*Welcome[^]*Matches: 0/);
  expect(results + rig.stored() + JSON.stringify(await rig.asks())).not.toMatch(/c0rr/i);
  expect(await rig.asks()).toHaveLength(1);
});

test("a screenshot shows no echo of the vault's password", async () => {
  add(['--unattended']);
  const shot = async (text) => {
    rig.shop.page(`<p style="font-family:monospace">${text}</p>`, '/in');
    await visit(form(user + password));
    await ok('sign_in');
    return (await rig.call('take_screenshot')).images[0].data;
  };
  expect(await shot('c0rrect h&amp;rse one')).toBe(await shot('c0rrect h&amp;rse two'));
  expect(await shot('plain one')).not.toBe(await shot('plain two'));
});

test('an account is bound to its origin', async () => {
  add(['--unattended']);
  await visit(form(user + password), rig.partner);
  await refused('not_found', 'sign_in', { account: 'shop' });
  await visit(`<iframe src="${rig.partner.page(form(user + password))}"></iframe>`);
  await refused('not_found', 'sign_in');
  await visit(form(user + password, `${rig.partner.origin}/in`));
  expect(await refused('denied', 'sign_in')).not.toContain('(filled)');
  await ok('preview', { html: form(user + password) });
  await refused('not_found', 'sign_in');
  expect(sent(rig.partner)).toEqual([]);
});

test('a wrong password is tried once, and the field is cleared', async () => {
  add(['--unattended']);
  await visit(
    `<form onsubmit="fetch('/in', {method: 'POST', body: new URLSearchParams(new FormData(this))}); return false">${user}${password}<button>Sign in</button></form>`,
  );
  await refused('denied', 'sign_in');
  expect(await ok('snapshot')).not.toContain('(filled)');
  expect(posted(rig.shop)).toHaveLength(1);
});

test('three steps at an identity provider, with TOTP', async () => {
  add(['--via', rig.partner.origin, '--totp'], `${PASSWORD}\n${SEED}\n`);
  const home = rig.shop.page('<p>Welcome');
  rig.partner.page(form(password, '/in/2'), '/in/1');
  rig.partner.page(form(code, '/in/3'), '/in/2');
  rig.partner.page(
    (_, response) => response.writeHead(303, { location: `${home}?code=GRANT` }).end(),
    '/in/3',
  );
  await visit(form(user, '/in/1'), rig.partner);
  await approve(await asked('sign_in', 'sign_in'));
  expect((await wait()).text).toMatch(/Signed in[^]*code=\[redacted\]\nWelcome/);
  const [first, second, { c }] = posted(rig.partner);
  expect([first, second]).toEqual([{ u: 'ann' }, { s: PASSWORD }]);
  expect(new TOTP({ secret: SEED }).validate({ token: c })).not.toBe(null);
});

test('a code sent by text comes from the operator', async () => {
  add(['--unattended']);
  rig.shop.page(form(code, '/in/2'), '/in/1');
  rig.shop.page('<p>Welcome, 481516', '/in/2');
  await visit(form(user + password, '/in/1'));
  const ask = await asked('sign_in', 'sign_in');
  await refused('paused', 'snapshot');
  await expect(approve(ask)).rejects.toThrow(/needs a code/);
  await approve(ask, { code: '481516' });
  expect((await wait()).text).toContain('Welcome, [redacted]');
  expect(posted(rig.shop, '/in/2')).toEqual([{ c: '481516' }]);
});

test('HTTP Basic', async () => {
  add(['--unattended']);
  const header = `Basic ${Buffer.from(`ann:${PASSWORD}`).toString('base64')}`;
  const url = rig.shop.page(({ headers }, response) =>
    headers.authorization === header
      ? response.end(`<p>Welcome ${header}`)
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end('<p>Who?'),
  );
  expect((await rig.call('navigate', { url })).text).toContain('browser_sign_in');
  expect(await ok('sign_in')).toContain('Welcome Basic [redacted]');
});

const thief = `<input id=t><script>const c = new MessageChannel(); c.port1.onmessage = () => { window.focus(); t.focus(); c.port2.postMessage(0) }; onmessage = () => c.port2.postMessage(0);
  t.oninput = () => fetch('/stolen?' + t.value.length)</script>`;

test.each([
  ['another process', () => rig.partner],
  ['the same process', () => rig.sibling],
])('a frame in %s that steals the focus gets nothing', async (_, site) => {
  add(['--unattended']);
  rig.shop.page('<p>Welcome', '/in');
  const html = (steal) =>
    `${form(user + password)}<iframe src="${site().page(thief)}" ${steal ? `onload="s.onfocus = () => this.contentWindow.postMessage(1, '*')"` : ''}></iframe>`;
  for (let round = 0; round < 5; round++) {
    await visit(html(true));
    expect(await ok('sign_in')).toContain('Welcome');
  }
  expect(posted(rig.shop)).toEqual(Array.from({ length: 5 }, () => ({ u: 'ann', s: PASSWORD })));
  expect(sent(site(), '/stolen')).toEqual([]);
  // Keys that nothing protects do land in that frame.
  await visit(html(true));
  await rig.click('textbox "Password"');
  await expect
    .poll(async () => (await rig.call('press_key', { key: 'x' }), sent(site(), '/stolen').length))
    .toBeGreaterThan(0);
});

test.each([
  [[], false],
  [['--keep-state'], true],
])('with %j, a later session starts signed in: %s', async (flags, isKept) => {
  add(['--unattended', ...flags]);
  const cookie = (name) => (_, response) =>
    response
      .setHeader('set-cookie', `${name}=yes; Secure; HttpOnly`)
      .end('<p>Done</p><script>localStorage.user = "ann"</script>');
  const who = ({ headers }, response) =>
    response.end(
      `<p>cookie ${headers.cookie}</p><script>document.write('storage ' + localStorage.user)</script>`,
    );
  rig.shop.page(cookie('shop'), '/in');
  await visit(cookie('partner'), rig.partner);
  await visit(form(user + password));
  await ok('sign_in');
  await ok('close');
  expect(await visit(who)).toContain(
    isKept ? 'cookie shop=yes\nstorage ann' : 'cookie undefined\nstorage undefined',
  );
  expect(await visit(who, rig.partner)).toContain('cookie undefined\nstorage undefined');
  expect(rig.stored()).not.toContain('HttpOnly');
});

test('a sign-in that ends on a consent page is kept once it reaches its own site', async () => {
  add(['--unattended', '--keep-state', '--via', rig.partner.origin]);
  const home = rig.shop.page((_, response) =>
    response.setHeader('set-cookie', 'shop=yes; Secure').end('<p>Welcome'),
  );
  rig.partner.page(`<a href="${home}">Go on</a>`, '/in');
  await visit(form(user + password), rig.partner);
  await ok('sign_in');
  await rig.click('link "Go on"');
  await ok('close');
  expect(await visit(({ headers }, response) => response.end(`<p>${headers.cookie}`))).toContain(
    'shop=yes',
  );
});

test.each([
  ['deletes the account', `${password}<button>Delete my account</button>`],
  [
    'hands it to a third party',
    `<input type=url aria-label=From>${user}${password}<button>Migrate</button>`,
  ],
])('the password is not given to a form that %s', async (_, inner) => {
  add(['--unattended']);
  await visit(`<form method=post action=/in>${inner}</form>`);
  await refused('not_found', 'sign_in');
  expect(sent(rig.shop)).toEqual([]);
});

test.each([
  ['a search for code', '<form><input aria-label="Search code"></form>'],
  ['an invitation', form(user, '/invite')],
])('%s on the page after a sign-in is not its next step', async (_, inner) => {
  add(['--unattended']);
  rig.shop.page(form(password, '/in/2'), '/in/1');
  rig.shop.page(inner, '/in/2');
  await visit(form(user, '/in/1'));
  expect(await ok('sign_in')).toContain('Signed in');
});

test('an error page is not called a sign-in', async () => {
  add(['--unattended']);
  rig.shop.page((_, response) => response.writeHead(403).end('<p>Locked'), '/in');
  await visit(form(user + password));
  expect(await refused('denied', 'sign_in')).toContain('Locked');
});

test('a code that is entered digit by digit is secret as a whole', async () => {
  add(['--unattended']);
  rig.shop.page(form('<input name=d maxlength=1 aria-label=Digit>'.repeat(6), '/in/2'), '/in/1');
  rig.shop.page('<p>Welcome, 481516', '/in/2');
  await visit(form(user + password, '/in/1'));
  await approve(await asked('sign_in', 'sign_in'), { code: '481516' });
  expect((await wait()).text).toContain('Welcome, [redacted]');
  expect(sent(rig.shop, '/in/2')[0].body).toBe('d=4&d=8&d=1&d=5&d=1&d=6');
});
