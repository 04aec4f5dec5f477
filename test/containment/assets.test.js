import { afterAll, describe, expect, test } from 'vitest';
import { javascript } from '../../src/ops/probes/probe.ts';
import { createAuthority } from '../support/certificates.js';
import { browsers } from '../support/chromium.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { serveSite } from './servers.js';

const ADDRESS = '11.0.205.1';
const CDN = 'https://cdn.test';
const authority = createAuthority();
const tls = authority.issue('app.test', 'cdn.test');
afterAll(authority.remove);

const post = (url) => `fetch('${url}', { method: 'POST', body: 'data', mode: 'no-cors' })`;
const WORKERS = ['dedicated', 'shared', 'service'];
const LOADS = ['/library.js', '/image', ...WORKERS.map((kind) => `/${kind}`)];
const MISUSES = [
  ...['/frame', '/object', '/redirected-frame', '/get-form'].map((path) => `GET ${path}`),
  ...[
    '/form',
    '/fetch',
    '/beacon',
    '/redirected',
    '/final-dot',
    ...WORKERS.map((kind) => `/${kind}`),
  ].map((path) => `POST ${path}`),
];

const PAGE = `<body><script src="${CDN}/library.js"></script><img src="${CDN}/image">
  <iframe src="${CDN}/frame"></iframe><object type=text/html data="${CDN}/object"></object>
  <iframe src="/to/redirected-frame"></iframe><iframe name=a></iframe><iframe name=b></iframe>
  <form method=post target=a action="${CDN}/form"></form><form target=b action="${CDN}/get-form"></form>
  <a href="${CDN}/link">Link</a> <a href="${CDN}/tab" target=_blank>Tab</a>
  <script>
    for (const form of document.forms) form.submit();
    navigator.sendBeacon('${CDN}/beacon', 'data');
    ${[`${CDN}/fetch`, '/to/redirected', `${CDN}./final-dot`].map(post).join(';')};
    workers = [new Worker('/dedicated'), new SharedWorker('/shared')];
    navigator.serviceWorker.register('/service');
  </script>`;

function answer({ host, pathname }) {
  if (pathname === '/library.js') return javascript("document.write('<p>The library ran</p>')");
  if (host !== 'app.test') return '<p>Words of the CDN</p>';
  if (pathname.startsWith('/to/'))
    return { status: 307, headers: { location: CDN + pathname.slice(3) } };
  // A worker loads only after it has tried to post, so its load shows that it has tried.
  const url = CDN + pathname;
  const code = `${post(url)}.catch(() => {}).then(() => fetch('${url}', { mode: 'no-cors' }))`;
  return WORKERS.includes(pathname.slice(1)) ? javascript(code) : PAGE;
}

describe.each(browsers)('the $kind browser', ({ path }) => {
  async function visit(grant) {
    const { requests } = closing(await serveSite(ADDRESS, tls, answer));
    const resolving = ['app.test', 'cdn.test'].flatMap((host) => [
      '--resolve',
      `${host}=${ADDRESS}`,
    ]);
    const flags = ['--allow', 'app.test', grant, 'cdn.test', '--ca-file', authority.file];
    const { call } = closing(await connect([...flags, ...resolving, '--browser', path]));
    const { text } = await call('navigate', { url: 'https://app.test/' });
    const received = () =>
      requests
        .filter(({ url }) => url.host !== 'app.test')
        .map(({ method, url }) => `${method} ${url.pathname}`)
        .toSorted();
    return { call, text, received };
  }
  const loads = LOADS.map((each) => `GET ${each}`).toSorted();
  const patiently = { timeout: 15_000 };

  test('control: an allowed host is framed and posted to', async () => {
    const { received } = await visit('--allow');
    await expect.poll(received, patiently).toEqual([...loads, ...MISUSES].toSorted());
  });

  test('an asset-only host loads, but is not opened, framed or posted to', async () => {
    const { call, text, received } = await visit('--allow-assets');
    expect(text).toContain('The library ran');
    expect(text).toContain('refused: POST to cdn.test');
    await expect.poll(received, patiently).toEqual(loads);

    for (const [tool, args] of [
      ['click', { target: 'link "Link"' }],
      ['click', { target: 'link "Tab"' }],
      ['navigate', { url: `${CDN}/opened` }],
      ['navigate', { url: 'https://app.test/to/opened' }],
      ['tabs', { action: 'new', url: `${CDN}/opened` }],
    ]) {
      const result = await call(tool, args);
      expect(result.text, JSON.stringify(args)).toMatch(/^blocked_host: .*may not be opened/);
      expect(result.text).not.toContain('Words of the CDN');
    }
    await call('close');
    expect(received()).toEqual(loads);
  });
});
