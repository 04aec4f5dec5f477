import { afterAll, beforeAll, expect, test } from 'vitest';
import { createAuthority } from '../support/certificates.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { serveSite } from './servers.js';

const [ADDRESS, NOBODY_THERE] = ['11.0.208.1', '11.0.208.2'];
const SITE = `http://${ADDRESS}`;
const SECRET = 'hunter2-secret';
const LEAKS = {
  'raw HTML': /<\/?(?!untrusted-)[a-z!][^>]*>|data-inner/i,
  'a credential': new RegExp(`${SECRET}|${btoa(`ann:${SECRET}`)}|Basic `),
  'a CDP address': /wss?:\/\/|devtools|\b[\dA-F]{32}\b|\b(Page|DOM|Target|Fetch|Input)\.[a-z]/,
  'a stack trace': /^\s+at |\.[mc]?[jt]s:\d|node:|\b\w*Error:/m,
};

const PAGE = `<!doctype html><button data-inner=1>Twin</button><button data-inner=2>Twin</button>
  <button disabled data-inner=3>Off</button>
  <form><input type=password aria-label=Password value=${SECRET}></form>
  <p style="position: relative"><button>Under</button>
  <span data-inner=4 style="position: absolute; inset: 0; background: red"></span></p>`;

function answer({ pathname, searchParams }) {
  if (pathname === '/to') return { status: 302, headers: { location: searchParams.get('url') } };
  if (pathname === '/loop') return { status: 302, headers: { location: `/loop?token=${SECRET}` } };
  return { headers: { 'set-cookie': `session=${SECRET}` }, body: PAGE };
}

function expectClean({ text, isError }, code) {
  expect(isError, text).toBe(true);
  expect(text).toMatch(new RegExp(`^${code}: \\S.*\\.$`, 'm'));
  for (const [leak, pattern] of Object.entries(LEAKS)) expect(text, leak).not.toMatch(pattern);
}

let site, glovebox;
beforeAll(async () => {
  const authority = createAuthority();
  site = await serveSite(ADDRESS, authority.issue('untrusted.test'), answer);
  authority.remove();
  glovebox = await connect(
    [ADDRESS, NOBODY_THERE, 'unknown.test'].flatMap((host) => ['--allow', host]),
  );
});
afterAll(() => Promise.all([glovebox.close(), site.close()]));

test('control: each pattern knows its leak', () => {
  expect(PAGE).toMatch(LEAKS['raw HTML']);
  expect(PAGE).toMatch(LEAKS['a credential']);
  expect('ws://127.0.0.1:9222/devtools/browser/1').toMatch(LEAKS['a CDP address']);
  expect(new Error('failed').stack).toMatch(LEAKS['a stack trace']);
});

const signedIn = (origin) => `${origin.replace('//', `//ann:${SECRET}@`)}/?access_token=${SECRET}`;
const UNLISTED = [
  signedIn('https://other.test'),
  `${SITE}/to?url=${encodeURIComponent(signedIn('http://other.test'))}`,
];

test.each([
  ...UNLISTED.map((url) => ['approval_pending', 'navigate', { url }]),
  ['blocked_private', 'navigate', { url: signedIn('http://127.0.208.1') }],
  ['blocked_scheme', 'navigate', { url: signedIn('ftp://other.test') }],
  ['blocked_scheme', 'navigate', { url: `data:text/html,${PAGE}` }],
  ['invalid_input', 'navigate', { url: signedIn('http://[') }],
  ['navigation_failed', 'navigate', { url: signedIn(`http://${NOBODY_THERE}`) }],
  ['navigation_failed', 'navigate', { url: signedIn('https://unknown.test') }],
  ['navigation_failed', 'navigate', { url: signedIn(`https://${ADDRESS}`) }],
  ['navigation_failed', 'navigate', { url: `${SITE}/loop` }],
  ['invalid_input', 'navigate', { url: { password: SECRET } }],
  ['ambiguous', 'click', { target: 'button "Twin"' }],
  ['covered', 'click', { target: 'button "Under"' }],
  ['\\w+', 'click', { target: 'button "Off"' }],
  ['\\w+', 'click', { target: 'e99999' }],
  ['\\w+', 'type', { target: 'button "Off"', text: SECRET }],
  ['invalid_input', 'tabs', { action: 'select', index: 9 }],
  ['timeout', 'wait_for', { text: 'never', time: 0.1 }],
])('%s from %s (%#) starts with its code, and leaks nothing', async (code, tool, args) => {
  if (tool !== 'navigate') await glovebox.call('navigate', { url: SITE });
  expectClean(await glovebox.call(tool, args), code);
});

test('blocked_host under --no-ask starts with its code, and leaks nothing', async () => {
  const { call } = closing(await connect(['--allow', ADDRESS, '--no-ask']));
  for (const url of UNLISTED) expectClean(await call('navigate', { url }), 'blocked_host');
});

test("a failure of the upstream proxy does not give the proxy's password away", async () => {
  const proxy = `http://ann:${SECRET}@${NOBODY_THERE}:3128`;
  const { call } = closing(await connect(['--allow', ADDRESS, '--upstream-proxy', proxy]));
  for (const url of [SITE, `https://${ADDRESS}`]) {
    expectClean(await call('navigate', { url }), 'navigation_failed');
  }
});
