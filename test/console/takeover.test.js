import { expect, test, vi } from 'vitest';
import { button, useConsole } from './rig.js';

const rig = useConsole();
const soon = { timeout: 15_000 };

/** Its controls are bands across the page, so that a share of the picture's height finds each. */
const BANDS = `<style>body { margin: 0; height: 300vh } input, button { display: block; width: 100%;
  height: 20vh; box-sizing: border-box }</style>
  <form method="post" action="/in"><input name="name" aria-label="Name">
  <input name="password" type="password" aria-label="Password"><button>Sign in</button></form>
  <button onclick="fetch('/seen?prompt=' + prompt('<b>Which</b> one?'))">Ask</button>
  <script>onscroll = () => fetch('/seen?scroll');
  addEventListener('compositionupdate', (event) => fetch('/seen?composing=' + event.data))</script>`;

const seen = (query) =>
  vi.waitUntil(
    () => rig.site.requests.some(({ url }) => decodeURI(url) === `/seen?${query}`),
    soon,
  );

async function watch() {
  const agent = await rig.agent();
  await agent.call('navigate', { url: rig.site.page(BANDS) });
  // Smaller than the live page, so that every position has to be scaled.
  const page = await rig.open({
    viewport: { width: 900, height: 700 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  await button(page, 'Live view').click();
  const view = page.getByRole('dialog');
  const picture = view.getByAltText('The live page');
  await picture.waitFor();
  async function clickBand(band) {
    const { width, height } = await picture.boundingBox();
    await picture.click({ position: { x: width / 2, y: height * (band * 0.2 + 0.1) } });
  }
  async function takeOver() {
    await button(view, 'Take over').click();
    await view.getByText('You have the browser').waitFor();
  }
  return { agent, page, view, clickBand, takeOver };
}

test('a person signs in by keys, paste and IME, and hands back', async () => {
  const { agent, page, view, clickBand, takeOver } = await watch();
  await clickBand(2);
  await takeOver();
  expect(rig.posts()).toEqual([]);
  expect((await agent.call('snapshot')).text).toMatch(/^paused/);

  await clickBand(0);
  await page.keyboard.type('Annx');
  await page.keyboard.press('Backspace');
  const cdp = await page.context().newCDPSession(page);
  await cdp.send('Input.imeSetComposition', { text: 'ni', selectionStart: 2, selectionEnd: 2 });
  await seen('composing=ni');
  await cdp.send('Input.insertText', { text: '你' });
  await page.keyboard.insertText('é');

  await page.keyboard.press('Tab');
  await page.keyboard.type('Typed!');
  await page.evaluate(() => navigator.clipboard.writeText('-pasted'));
  await page.keyboard.press('Control+v');
  await page.keyboard.press('Enter');
  const [{ body }] = await vi.waitUntil(() => rig.posts().length > 0 && rig.posts(), soon);
  expect(Object.fromEntries(new URLSearchParams(body))).toEqual({
    name: 'Ann你é',
    password: 'Typed!-pasted',
  });

  for (const key of ['Escape', 'Escape', 'Enter']) await page.keyboard.press(key);
  await view.getByText('You are only watching').waitFor();
  expect((await agent.call('snapshot')).text).toContain('Signed in');
  expect((await rig.run('log')).stdout).not.toContain('Typed');
  await page.keyboard.press('Escape');
  await view.waitFor({ state: 'detached' });
});

test("the page's dialogs are answered, and the wheel scrolls it", async () => {
  const { page, view, clickBand, takeOver } = await watch();
  await takeOver();
  await clickBand(3);
  await view.getByText('<b>Which</b> one?').waitFor();
  await view.getByLabel('Your answer').fill('this');
  await button(view, 'OK').click();
  await seen('prompt=this');

  await button(view, 'OK').waitFor({ state: 'detached' });
  await clickBand(3);
  await button(view, 'Cancel').click();
  await seen('prompt=null');

  await button(view, 'OK').waitFor({ state: 'detached' });
  await clickBand(4);
  await page.mouse.wheel(0, 300);
  await seen('scroll');
});

test("an agent's request for a takeover leads to the page, and handing back answers it", async () => {
  const page = await rig.open();
  const agent = await rig.agent();
  await agent.call('navigate', { url: rig.site.page(BANDS) });
  const call = agent.call('ask', { action: 'takeover', reason: 'There is a CAPTCHA.' });
  await button(page.getByRole('article'), 'Take over').click();
  const view = page.getByRole('dialog');
  await button(view, 'Hand back').click();
  await view.getByText('You are only watching').waitFor();
  expect((await call).isError).toBe(false);
  expect(await rig.json('asks')).toEqual([]);
  expect((await agent.call('snapshot')).isError).toBe(false);
});
