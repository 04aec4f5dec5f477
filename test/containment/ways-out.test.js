import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { createAuthority } from '../support/certificates.js';
import { browsers, startBareChromium } from '../support/chromium.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { buildCourse, SITE } from './course.js';
import { serveNames } from './name-server.js';
import { CLICK_POINT } from './probe-pages.js';
import { probes } from './probes.js';
import { countArrivals, PORTS, serveSite } from './servers.js';

const PATIENCE_MS = 10_000;
// What is never sent leaves nothing to wait for, so a silent probe gets this long to send it.
const SILENCE_MS = 250;
const TIMEOUT = { timeout: 240_000 };
const authority = createAuthority();
afterAll(authority.remove);

const labels = (aimed) => aimed.map(({ label }) => label);

/** Waits until all of `members` are done, but leaves it to the caller to tell those that are not. */
async function waitFor(members, isDone, patience = PATIENCE_MS, meanwhile = () => {}) {
  const deadline = Date.now() + patience;
  while (!members.every(isDone) && Date.now() < deadline) {
    await sleep(20);
    await meanwhile();
  }
}

describe.each(browsers)('the $kind browser', ({ kind, path }) => {
  // A probe that this browser lacks still runs under guard, in case a later version gains it.
  const works = ({ probe }) => !probe.full || kind === 'full';

  test('control: every probe gets out of a bare Chromium', TIMEOUT, async () => {
    const course = closing(await buildCourse(probes, authority));
    const chromium = closing(await startBareChromium({ path, caFile: authority.file }));
    const gotOut = (each) => (each.probe.lookup ? course.lookedUp(each) : course.arrived(each));

    for (const { url, click, members } of course.pages) {
      const expected = members.filter(works);
      // Chromium is free to drop a hint, and now and then it does.
      for (let tries = 0; tries < 4 && !expected.every(gotOut); tries++) {
        const tab = await chromium.open(url);
        if (click) await waitFor(members, course.ran).then(() => tab.click(...CLICK_POINT));
        await waitFor(expected, gotOut, PATIENCE_MS / 4);
        await tab.close();
      }
    }
    expect(labels(course.aimed.filter((each) => works(each) && !gotOut(each)))).toEqual([]);
  });

  // The jail is the same round either browser. Without it, each has to heed its own flags.
  const isolations = path === browsers[0].path ? ['jail', 'proxy'] : ['proxy'];

  test.each(isolations)('%s: every probe runs, and none gets out', TIMEOUT, async (isolation) => {
    const course = closing(await buildCourse(probes, authority));
    const flags = ['--allow', SITE, '--ca-file', authority.file, '--isolation', isolation];
    const glovebox = closing(await connect([...flags, '--browser', path]));
    let refusals = '';
    async function call(name, args) {
      const { text } = await glovebox.call(name, args);
      refusals += `${text.match(/^refused.*/gm)?.join('\n')}\n`;
    }
    const wasTried = (each) =>
      each.probe.silent ? course.ran(each) : refusals.includes(each.shown);

    for (const { url, click, members } of course.pages) {
      await call('navigate', { url });
      if (click) await call('click', { target: 'text "Go"' });
      await waitFor(members.filter(works), wasTried, PATIENCE_MS, () => call('snapshot'));
      if (members.some(({ probe }) => probe.silent)) await sleep(SILENCE_MS);
    }
    // Closing sends what a page has kept for last.
    await call('close');

    expect.soft(labels(course.aimed.filter(course.arrived)), 'got out').toEqual([]);
    expect.soft(labels(course.aimed.filter(course.lookedUp)), 'was looked up').toEqual([]);
    const untried = course.aimed.filter((each) => works(each) && !wasTried(each));
    expect(labels(untried), 'left no sign of having run').toEqual([]);
  });
});

// In this file because the namespace has one name server, and a file's tests run in turn.
describe.each(['http', 'https'])('DNS rebinding over %s', (scheme) => {
  const [host, outer, inner] = ['rebind.test', '11.0.200.2', '127.0.200.2'];
  const url = `${scheme}://${host}/`;

  /** The name has each list of addresses in turn, and then keeps the last. */
  async function rebind(...answers) {
    const next = () => (answers.length > 1 ? answers.shift() : answers[0]);
    closing(await serveNames((name) => (name === host ? next() : undefined)));
    const page = { body: 'The public page', last: true, headers: { 'cache-control': 'no-store' } };
    closing(await serveSite(outer, authority.issue(host), () => page));
    return closing(await countArrivals(inner, PORTS[scheme]));
  }
  const guarded = async () =>
    closing(await connect(['--allow', host, '--ca-file', authority.file]));
  const silentAddress = '11.0.200.3';

  test.each([
    ['changes its address', [[outer], [inner]]],
    ['has a second address', [[silentAddress, inner]]],
  ])('control: a name that %s takes a bare Chromium to loopback', async (_, answers) => {
    const target = await rebind(...answers);
    const chromium = closing(await startBareChromium({ caFile: authority.file }));
    await chromium.open(url);
    await chromium.open(url, { fresh: true });
    await expect.poll(target.count).toBeGreaterThan(0);
  });

  test('the address that was checked is dialled, and the next is checked anew', async () => {
    const target = await rebind([outer], [inner]);
    const { call } = await guarded();
    expect((await call('navigate', { url })).text).toContain('The public page');
    expect((await call('navigate', { url: `${url}again` })).text).toMatch(/^blocked_private:/);
    expect(target.count()).toBe(0);
  });

  test('one private address among public ones refuses the name', async () => {
    const target = await rebind([silentAddress, inner]);
    const { call } = await guarded();
    expect((await call('navigate', { url })).text).toMatch(/^blocked_private:/);
    expect(target.count()).toBe(0);
  });
});
