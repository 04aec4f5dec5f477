import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect as dial } from 'node:net';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createAuthority } from '../support/certificates.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { serveSite } from './servers.js';

const [PUBLIC, PRIVATE] = ['11.0.203.1', '127.0.203.1'];
const HOSTS = ['shop.test', 'ads.shop.test', 'pay.test', 'other.test', 'wiki.test'];
const authority = createAuthority();
const tls = authority.issue(...HOSTS);
const resolving = HOSTS.flatMap((host) => [
  '--resolve',
  `${host}=${host === 'wiki.test' ? PRIVATE : PUBLIC}`,
]);

function answer({ host, pathname, searchParams }) {
  if (pathname === '/to') return { status: 302, headers: { location: searchParams.get('url') } };
  if (pathname === '/image') return `<p>A picture</p><img src="${searchParams.get('url')}">`;
  return `<p>Welcome to ${host}</p>`;
}

let site, intranet;
beforeAll(async () => {
  [site, intranet] = await Promise.all([PUBLIC, PRIVATE].map((at) => serveSite(at, tls, answer)));
});
afterAll(() => Promise.all([site.close(), intranet.close(), authority.remove()]));

async function start(flags, more = resolving) {
  site.requests.length = intranet.requests.length = 0;
  const { call } = closing(
    await connect([...flags.split(' '), ...more, '--ca-file', authority.file]),
  );
  return async (url) => (await call('navigate', { url })).text;
}
const hostsSeen = ({ requests }) => [...new Set(requests.map(({ url }) => url.host))];

describe.each(['http', 'https'])('over %s', (scheme) => {
  const at = (host, path = '') => `${scheme}://${host}/${path}`;

  test('the final address is checked and reported, and a refused host is named', async () => {
    const open = await start('--allow shop.test --allow pay.test --no-ask');
    const via = (url) => at('shop.test', `to?url=${at('pay.test', `to?url=${url}`)}`);
    expect(await open(via(at('pay.test', 'done')))).toMatch(
      new RegExp(`^${at('pay.test', 'done')}\nWelcome to pay.test$`, 'm'),
    );

    const refused = await open(via(at('other.test', 'landing')));
    expect(refused).toMatch(/^blocked_host:/);
    expect(refused).toContain(`refused: ${at('other.test', 'landing')}`);

    const broken = await open(at('shop.test', `image?url=${at('other.test')}`));
    expect(broken).toContain('A picture');
    expect(broken).toMatch(/<untrusted-\w+>[^]*^refused hosts: other\.test$[^]*<\/untrusted-/m);
    expect(hostsSeen(site)).toEqual(['shop.test', 'pay.test']);
  });

  test('an unlisted site hears nothing while the operator is asked', async () => {
    const open = await start('--allow shop.test');
    for (const url of [at('other.test'), at('shop.test', `to?url=${at('pay.test')}`)]) {
      expect(await open(url)).toMatch(/^approval_pending:.*site_access/);
    }
    expect(await open(at('shop.test', `image?url=${at('pay.test')}`))).toContain(
      'refused hosts: pay.test',
    );
    expect(hostsSeen(site)).toEqual(['shop.test']);
  });

  test('--block wins over every kind of grant', async () => {
    const grants = `--allow * --allow ads.shop.test --allow-assets ads.shop.test --allow-private ${at('wiki.test')}`;
    const control = await start(grants);
    for (const host of ['ads.shop.test', 'wiki.test']) {
      expect(await control(at(host))).toContain(`Welcome to ${host}`);
    }

    const open = await start(`${grants} --block ads.shop.test --block wiki.test`);
    for (const url of [at('ads.shop.test'), at('ADS.shop.test.'), at('wiki.test')]) {
      expect(await open(url)).toMatch(/^blocklisted:/);
      expect(await open(at('shop.test', `to?url=${url}`))).toMatch(/^blocklisted:/);
      expect(await open(at('shop.test', `image?url=${url}`))).toMatch(/refused hosts: (ads|wiki)/);
    }
    expect([hostsSeen(site), hostsSeen(intranet)]).toEqual([['shop.test'], []]);
  });

  test('a name that leads to a private address needs --allow-private, for that origin', async () => {
    const other = scheme === 'http' ? 'https' : 'http';
    const open = await start(`--allow wiki.test --allow-private ${other}://wiki.test`);
    expect(await open(at('wiki.test'))).toMatch(/^blocked_private:/);
    expect(await open(at(PRIVATE))).toMatch(/^blocked_private:/);
    expect(intranet.requests).toEqual([]);
    expect(await open(`${other}://wiki.test/`)).toContain('Welcome to wiki.test');
  });
});

test('--upstream-proxy carries what is allowed, and hears nothing of the rest', async () => {
  const heard = [];
  const hear = ({ url, headers }) => heard.push(`${url} ${headers['proxy-authorization']}`);
  const proxy = createServer((request, response) => {
    hear(request);
    response.setHeader('content-type', 'text/html').end('<p>From the proxy</p>');
  });
  proxy.on('connect', (request, socket) => {
    hear(request);
    const onward = dial(443, PUBLIC).on('error', () => socket.destroy());
    socket.on('error', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(onward).pipe(socket);
  });
  await once(closing(proxy).listen(0, '127.0.0.1'), 'listening');
  const address = `http://ann:hunter2@127.0.0.1:${proxy.address().port}`;

  const open = await start(`--allow shop.test --upstream-proxy ${address}`, []);
  expect(await open('http://shop.test/')).toContain('From the proxy');
  expect(await open('https://shop.test/')).toContain('Welcome to shop.test');
  for (const [url, code] of [
    ['http://other.test/', 'approval_pending'],
    ['https://other.test/', 'approval_pending'],
    [`https://${PRIVATE}/`, 'blocked_private'],
  ]) {
    expect(await open(url)).toMatch(new RegExp(`^${code}:`));
    expect(await open(`https://shop.test/image?url=${url}`)).toContain('refused hosts');
  }
  const credential = `Basic ${btoa('ann:hunter2')}`;
  expect(new Set(heard.map((line) => line.replace('favicon.ico', '')))).toEqual(
    new Set([`http://shop.test/ ${credential}`, `shop.test:443 ${credential}`]),
  );
});
