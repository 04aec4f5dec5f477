import { truncateSync } from 'node:fs';
import { finished } from 'node:stream/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { rig } from './rig.js';

test('a root keeps its origin, which no other root or session shares', async () => {
  const { open, workspace } = await rig({ 'site/b.html': '', 'other/index.html': '' });
  const [url, again, other] = await Promise.all([open(), open('site/b.html'), open('other')]);
  expect(url.host).toMatch(/^[a-z2-7]{52}\.localhost$/);
  expect(again.host).toBe(url.host);
  expect(other.host).not.toBe(url.host);

  const stranger = await rig();
  expect((await stranger.open('site', { workspace })).host).not.toBe(url.host);
  expect(stranger.host.handlerFor(url.host)).toBeUndefined();
  expect(stranger.host.stateOf(url.host)).toBeUndefined();
});

test('use renews an origin, and once it has expired only a new one works', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const { open, get, host } = await rig({}, { timeToLiveMs: 1000 });
  const url = await open();
  for (const use of [() => get(url), () => host.renew(url.host), () => open(), () => {}]) {
    vi.advanceTimersByTime(900);
    expect(host.stateOf(url.host)).toBe('live');
    await use();
  }
  vi.advanceTimersByTime(100);
  host.renew(url.host);
  expect(host.stateOf(url.host)).toBe('expired');
  expect(host.handlerFor(url.host)).toBeUndefined();
  const next = await open();
  expect(next.host).not.toBe(url.host);
  expect((await get(next)).body).toBe('home');
});

test('closing cuts off what is in flight, and the next preview works', async () => {
  const { open, get, start, host, workspace } = await rig({ 'site/big.mp4': '' });
  truncateSync(`${workspace}/site/big.mp4`, 2 ** 26);
  const url = await open();
  await finished((await start(url, '/big.mp4')).resume());

  const res = await start(url, '/big.mp4');
  const opening = open();
  host.close();
  await expect(opening).rejects.toMatchObject({ code: 'cancelled' });
  await expect(finished(res.resume())).rejects.toThrow('aborted');
  expect(host.stateOf(url.host)).toBe('expired');
  expect((await get(await open())).body).toBe('home');
});

test('a handler that was taken before a close serves nothing after it', async () => {
  const { open, get, host, proxy } = await rig();
  const url = await open();
  const handler = host.handlerFor(url.host);
  proxy.route = () => handler;
  expect((await get(url)).status).toBe(200);
  host.close();
  const headers = { 'content-security-policy': expect.any(String) };
  expect(await get(url)).toMatchObject({ status: 410, headers });
});

test('inline html gets no files', async () => {
  const { open, get, host, problems } = await rig();
  const site = await open();
  const url = host.openHtml('<p>你好');
  expect(url.host).not.toBe(site.host);
  expect((await get(url)).body).toBe('<p>你好');
  expect((await get(url, '/index.html')).status).toBe(404);
  expect(problems).toEqual([{ path: '/index.html', reason: expect.stringMatching(/no files/) }]);
});

test('inline html is bounded in size and number', async () => {
  const { get, host, problems } = await rig();
  expect(() => host.openHtml('好'.repeat(2 ** 21))).toThrow(/at most 5 MB/);
  const urls = Array.from({ length: 17 }, (_, index) => host.openHtml(`page ${index}`));
  expect((await get(urls[1])).body).toBe('page 1');
  expect((await get(urls[0])).status).toBe(404);
  expect(problems[0].reason).toMatch(/Preview its html again/);
});
