import { userInfo } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SIGN_IN, submitSignIn } from '../cli/operator-rig.js';
import { startSite } from '../cli/site.js';
import { button, region, useConsole } from './rig.js';

const rig = useConsole();
const ME = `${userInfo().username} (console)`;
const card = (page, text) => page.getByRole('article').filter({ hasText: text });
const pending = async () => (await rig.json('asks')).map(({ url }) => new URL(url).hostname);
const ready = (locator) => locator.click({ trial: true });

async function askFor(agent, ...hosts) {
  for (const host of hosts) await agent.call('ask', { action: 'access', url: `https://${host}` });
}

test('a held sign-in is approved from the console, in a broker that started later', async () => {
  const page = await rig.open();
  await page.getByText('Nothing needs your answer').waitFor();
  expect(page.url()).not.toContain('token');

  const call = submitSignIn(await rig.agent(), rig.site.page(SIGN_IN));
  const ask = card(page, 'ann@example.com');
  await ask.getByRole('img').waitFor();
  expect(await page.title()).toBe('(1) Glovebox');
  expect(await page.content()).not.toContain('correct-horse');
  expect(rig.posts()).toEqual([]);

  await button(ask, 'Approve').click();
  expect((await call).text).toContain('Signed in');
  expect(rig.posts()).toMatchObject([{ body: expect.stringContaining('correct-horse') }]);
  await ask.getByText(`Approved by ${ME}`).waitFor();

  const timeline = region(page, 'Timeline');
  await timeline.getByText('fill_form').waitFor();
  await timeline.getByRole('combobox').selectOption('Asks and answers');
  await timeline.getByRole('searchbox').fill('CONSOLE');
  await expect
    .poll(() => timeline.getByRole('listitem').allInnerTexts())
    .toEqual([expect.stringContaining(ME)]);
});

test('the keyboard alone picks a scope, approves, denies and removes a grant', async () => {
  await askFor(await rig.agent('--ask-wait', '0'), 'one.example', 'two.example');
  const page = await rig.open();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  async function tabTo(locator) {
    for (let tabs = 0; !(await locator.evaluate((it) => it.matches(':focus'))); tabs++) {
      expect(tabs).toBeLessThan(20);
      await press('Tab');
    }
  }

  const one = card(page, 'one.example');
  await tabTo(one.getByRole('radio', { checked: true }));
  while (!(await one.getByLabel('Always').isChecked())) await press('ArrowRight');
  await ready(button(one, 'Approve'));
  await press('Tab', 'Tab', 'Enter');
  await one.getByText('Approved by').waitFor();
  await tabTo(button(card(page, 'two.example'), 'Deny'));
  await press('Enter');
  await expect.poll(pending).toEqual([]);
  expect(await rig.json('grants')).toMatchObject([
    { origin: 'https://one.example', granted_by: ME },
  ]);

  await tabTo(button(page, 'Remove https://one.example'));
  await press('Enter');
  await page.getByText('No saved grants').waitFor();
  expect(await rig.json('grants')).toEqual([]);
});

test("a list that shifts puts no other ask's Approve under a click", async () => {
  await askFor(await rig.agent('--ask-wait', '0'), 'one.example', 'two.example');
  const page = await rig.open();
  const [one, two] = ['one.example', 'two.example'].map((host) => card(page, host));
  await ready(button(one, 'Approve'));
  const { x, y } = await button(one, 'Approve').boundingBox();
  const click = () => page.mouse.click(x + 10, y + 10);

  // Under the pointer, an ask that was answered elsewhere keeps its place.
  await page.mouse.move(x + 10, y + 10);
  await rig.run('deny', (await rig.json('asks'))[0].ask_id);
  await one.getByText('Denied by').waitFor();
  await page.waitForTimeout(3500);
  await click();
  expect(await pending()).toEqual(['two.example']);

  // Once it has gone, the next takes no press at first. This one is made in the very same frame.
  await page.mouse.move(0, 0);
  const pressed = await one.evaluate(
    (gone, point) =>
      new Promise((resolve) => {
        new MutationObserver((_, observer) => {
          if (gone.isConnected) return;
          observer.disconnect();
          const under = document.elementFromPoint(...point);
          under.click();
          resolve(under.textContent);
        }).observe(gone.parentNode, { childList: true });
      }),
    [x + 10, y + 10],
  );
  expect(pressed).toBe('Approve');
  await ready(button(two, 'Approve'));
  expect(await pending()).toEqual(['two.example']);

  await click();
  await expect.poll(pending).toEqual([]);
});

test('a session is paused and resumed, and a refused host is allowed', async () => {
  const agent = await rig.agent('--no-ask');
  const { origin } = rig.unlisted;
  await agent.call('navigate', { url: rig.site.page('Hello') });
  expect((await agent.call('navigate', { url: origin })).text).toMatch(/^blocked_host/);
  const page = await rig.open();

  await button(page, 'Pause').click();
  await region(page, 'Sessions').getByText('Paused', { exact: true }).waitFor();
  expect((await agent.call('snapshot')).text).toMatch(/^paused/);
  await button(page, 'Resume').click();
  await button(page, 'Pause all').click();
  await button(page, 'Resume all').waitFor();
  expect((await agent.call('snapshot', { session: 'new' })).text).toMatch(/^paused/);
  await button(page, 'Resume all').click();
  await button(page, 'Pause all').waitFor();
  await button(page, `Allow ${origin} for this session`).click();
  await page.getByText('Nothing was refused').waitFor();
  expect((await agent.call('navigate', { url: origin })).text).toContain('Unlisted page');
  expect(await rig.json('grants')).toEqual([]);
});

test('foreign text stays text, and fits a phone in light and dark', async () => {
  const agent = await rig.agent('--ask-wait', '0');
  const markup = '<img src=x onerror=alert(1)>';
  const url = `https://\u0430pple.${'long'.repeat(15)}.example/`;
  await agent.call('ask', {
    action: 'access',
    url,
    reason: markup,
    session: `<b>${'s'.repeat(80)}`,
  });
  const page = await rig.open({ viewport: { width: 320, height: 640 }, hasTouch: true });

  const ask = card(page, 'xn--pple-43d');
  await ask.getByText('This name reads as \u0430pple.').waitFor();
  expect(await ask.getByRole('figure').innerText()).toContain(markup);
  expect(await page.locator('main b, img[src=x]').count()).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
  await button(ask, 'Deny').tap();
  await expect.poll(pending).toEqual([]);
});

test('the page locks without a token, and says when the console has stopped', async () => {
  const page = await rig.open();
  await page.goto(`${rig.console.origin}/#token=wrong`);
  await page.getByText('That token does not open the console').waitFor();
  await page.getByLabel('Token').fill((await rig.run('token', 'add', 'a', '--operator')).stdout);
  await page.keyboard.press('Enter');
  await page.getByText('Watching').waitFor();

  rig.console.child.kill('SIGTERM');
  await page.getByText('The console has stopped').waitFor();
  await vi.waitUntil(() => rig.console.child.exitCode === 0, 15_000);
  rig.start('console', '--port', new URL(rig.console.origin).port);
  await page.getByText('Watching').waitFor();
});

test("a page's refused files are told from a site, and a private host gets a warning", async () => {
  const agent = await rig.agent('--ask-wait', '0');
  const local = await startSite();
  onTestFinished(local.close);
  await agent.call('navigate', { url: rig.site.page(`<img src="${rig.unlisted.origin}/a.png">`) });
  await agent.call('navigate', { url: local.origin });
  const page = await rig.open();

  await card(page, rig.unlisted.origin).getByText('Allow other hosts for a page').waitFor();
  const row = (origin) =>
    region(page, 'Refused hosts').getByRole('listitem').filter({ hasText: origin });
  await row(local.origin).getByText('your own machine').waitFor();
  expect(await row(local.origin).getByRole('button').allInnerTexts()).toEqual(['Allow']);
  expect(await row(rig.unlisted.origin).getByRole('button').count()).toBe(2);
});
