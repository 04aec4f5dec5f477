import { beforeAll, describe, expect, test } from 'vitest';
import { PASSWORD, sent, useOperator } from './rig.js';

const rig = useOperator();
const { ok, refused, visit, asked, approve, wait } = rig;
const RISKY = 'Delete my account';
const POST = "fetch('/in', {method: 'POST'})";
const corner = 'style="position:fixed;left:0;top:0;width:200px;height:50px;border:0"';
const form = (name, more = '') =>
  `<form method=post action=/in><button id=b name=n value="${name}" ${more}>${name}</button></form>`;
const button = (name) => ({ target: `button "${name}"` });
beforeAll(() => void rig.shop.page('<p>Done', '/in'));

// Each way is a page with a button of the given name, and the calls that press it.
describe.each([
  ['a carriage return', (name) => [form(name, 'autofocus'), ['press_key', { key: '\r' }]]],
  [
    'Enter in a form whose button stands outside it',
    (name) => [
      `<form id=f method=post action=/in><input aria-label=Why></form><button form=f name=n value="${name}">${name}</button>`,
      ['type', { target: 'textbox "Why"', text: 'x', submit: true }],
    ],
  ],
  [
    'a point on its label',
    (name) => [
      `<label for=b ${corner}></label><p style="height:99px"></p>${form(name)}`,
      ['click', { x: 20, y: 20 }],
    ],
  ],
  [
    'a point under a control that lets clicks through',
    (name) => [
      `${form(name, corner)}<a href=/x ${corner.replace('border:0', 'pointer-events:none')}>Ad</a>`,
      ['click', { x: 20, y: 20 }],
    ],
  ],
  [
    "a point in another site's frame",
    (name) => [
      `<iframe ${corner.replace('top:0', 'top:100px')} src="${rig.partner.page(`<form method=post action="${rig.shop.origin}/in"><button name=n value="${name}" ${corner}>${name}</button></form>`)}"></iframe>`,
      ['click', { x: 20, y: 120 }],
    ],
  ],
  [
    'a choice from a menu',
    (name) => [
      `<div role=menu aria-label=More><div role=menuitem onclick="${POST}">${name}</div></div>`,
      ['select_option', { target: 'menu "More"', values: [name] }],
    ],
  ],
  [
    "a dialog's OK",
    (name) => [
      `<button onclick="confirm('${name}?') && ${POST}">Go</button>`,
      ['click', button('Go')],
      ['handle_dialog', { accept: true }],
    ],
  ],
])('%s', (_, way) => {
  test('waits for approval, unless the button is harmless', async () => {
    const prepare = async (name) => {
      const [html, ...steps] = way(name);
      await visit(html);
      for (const step of steps.slice(0, -1)) await ok(...step);
      return steps.at(-1);
    };
    const ask = await asked('form_submit', ...(await prepare(RISKY)));
    expect(sent(rig.shop)).toHaveLength(0);
    await approve(ask);
    expect((await wait()).text).toMatch(/^The operator approved/);
    await expect.poll(() => sent(rig.shop)).toHaveLength(1);
    await ok(...(await prepare('Save')));
    await expect.poll(() => sent(rig.shop)).toHaveLength(2);
  });
});

test('a drag that ends where it began does not press a risky button', async () => {
  const drag = (name) => ({ startTarget: `button "${name}"`, endTarget: `button "${name}"` });
  await visit(form(RISKY));
  await refused('denied', 'drag', drag(RISKY));
  expect(sent(rig.shop)).toHaveLength(0);
  await visit(form('Save'));
  expect(await ok('drag', drag('Save'))).toContain('Done');
});

test('neither a typed line break nor an access key sends a form', async () => {
  await visit(
    `<form method=post action=/in><input aria-label=Why><button accesskey=d>${RISKY}</button></form>`,
  );
  await rig.call('type', { target: 'textbox "Why"', text: '\n' });
  await ok('press_key', { key: 'Alt+d' });
  expect(sent(rig.shop)).toHaveLength(0);
});

test("a double click's second press does not land on a risky button that the first one brought", async () => {
  const page = (name) =>
    `<button ${corner} onclick="this.hidden = true; b.hidden = false">Next</button><button id=b hidden ${corner} onclick="${POST}">${name}</button>`;
  await visit(page(RISKY));
  expect(await rig.click('button "Next"', { doubleClick: true })).toContain('second');
  expect(sent(rig.shop)).toHaveLength(0);
  await visit(page('Save'));
  await rig.click('button "Next"', { doubleClick: true });
  await expect.poll(() => sent(rig.shop)).toHaveLength(1);
});

describe('an approval', () => {
  const pay = (more) => asked('form_submit', 'click', { ...button('Pay now'), ...more });

  test('of a double click presses once', async () => {
    await visit(`<button onclick="${POST}">Pay now</button>`);
    await approve(await pay({ doubleClick: true }));
    await wait();
    expect(sent(rig.shop)).toHaveLength(1);
  });

  test('does not cover a reload of its answer, while an ordinary answer reloads', async () => {
    await visit(form('Pay now'));
    await approve(await pay());
    await wait();
    const again = await asked('form_submit', 'navigate', { url: 'reload' });
    expect(sent(rig.shop)).toHaveLength(1);
    await rig.deny(again);
    await visit(form('Save'));
    await rig.click('button "Save"');
    await ok('navigate', { url: 'reload' });
    expect(sent(rig.shop).map(({ body }) => body)).toEqual(['n=Pay+now', 'n=Save', 'n=Save']);
  });

  test('covers the question that its button asks', async () => {
    await visit(
      `<form method=post action=/in onsubmit="return confirm('${RISKY}?')"><input name=s type=password aria-label=Password><button>${RISKY}</button></form>`,
    );
    await ok('type', { target: 'textbox "Password"', text: PASSWORD });
    await approve(await asked('form_submit', 'click', button(RISKY)));
    expect((await wait()).text).toMatch(/^The operator approved[^]*A dialog|^A dialog[^]*approved/);
    expect(await ok('handle_dialog', { accept: true })).toContain('Done');
  });

  test('is carried out while the agent waits for its effect', async () => {
    await visit(form('Pay now'));
    const ask = await pay();
    const waiting = rig.call('wait_for', { text: 'Done', time: 8 });
    await ok('ask', { action: 'status' });
    await approve(ask);
    expect(await waiting).toMatchObject({ isError: false, text: expect.stringContaining('Done') });
  });
});

describe('a held request', () => {
  async function hold() {
    await visit(
      `<input autocomplete=cc-number aria-label=Card onchange="fetch('/in?n=' + this.value)">`,
    );
    await ok('type', { target: 'textbox "Card"', text: '4242424242424242' });
    return asked('form_submit_observed', 'press_key', { key: 'Tab' });
  }

  test('shows no card number in its address', async () => {
    expect(JSON.stringify(await hold())).not.toContain('42424242');
  });
});
