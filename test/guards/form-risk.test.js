import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openReader } from '../../bench/detectors-reader.js';
import * as source from '../../bench/detectors-source.js';

const { actionRisk, formSentBy, riskyForms } = source;
const PASSWORD = '<input type=password aria-label=Password>';
const frame = (html) => `<iframe srcdoc="${html}"></iframe>`;

let reader;
beforeAll(async () => void (reader = await openReader(source)), 60_000);
afterAll(() => reader?.close());

const names = (controls) => controls.map(({ name }) => name);
const senders = (reading) => names(reading.controls.filter((one) => formSentBy(reading, one)));

describe('risky forms', () => {
  test.each([
    [PASSWORD, ['password']],
    ['<label>Mot de passe <input></label>', ['password']],
    ['<input placeholder=请输入密码>', ['password']],
    ['<input autocomplete="billing cc-number">', ['payment']],
    ['<input name="order[creditCardNumber]">', ['payment']],
    ['<table><tr><td>Kartennummer<td><input name=f1></table>', ['payment']],
    ['<input placeholder="Número de tarjeta">', ['payment']],
    ['<input aria-label=银行卡号>', ['payment']],
    ['<input id=iban>', ['payment']],
    ['<input name=routingNumber><input name=accountNumber>', ['payment']],
    ['<input placeholder="MM / YY"><input placeholder="Security code">', ['payment']],
    ['<iframe title="Secure card payment input frame" src=/gone></iframe>', ['payment']],
    [`<input name=cvv>${PASSWORD}`, ['password', 'payment']],
    ['<input type=password hidden><input name=user>', []],
    ['<input type=password style="position:absolute;left:-9999px">', []],
    ['<input placeholder="Security code">', []],
    ['<input placeholder="Library card number">', []],
    ['<input name=password_reset_email>', []],
    ['<input placeholder="Search passwords">', []],
    ['<input name=accountNumber>', []],
    ['<iframe title="Twitter card" src=/gone></iframe>', []],
  ])('%s', async (html, risks) => {
    for (const tag of ['form', 'div']) {
      const reading = await reader.show(`<${tag}>${html}<button>Continue</button></${tag}>`);
      expect(riskyForms(reading).flatMap((form) => form.risks)).toEqual(risks);
    }
  });

  test('a form lists its own fields, and is worked out once', async () => {
    const reading = await reader.show(`<input aria-label=Search>
      <form id=f><input aria-label=Name>${PASSWORD}<button>Log in</button></form>
      <input form=f type=checkbox aria-label=Remember>`);
    const [form] = riskyForms(reading);
    expect(form.scope.tag).toBe('form');
    expect(names(form.fields)).toEqual(['Name', 'Password', 'Remember']);
    expect(names(form.sensitive)).toEqual(['Password']);
    expect(riskyForms(reading)[0]).toBe(form);
  });
});

describe('what sends a form', () => {
  test.each([
    [
      'not toggles, boxes, links or other forms',
      `<form><input aria-label=Query><button>Go</button></form>
       <form>${PASSWORD}<button>Show password</button><button class=eye></button>
       <input type=checkbox aria-label=Remember><a href=#>Forgot password?</a><a href=/new>Sign up</a>
       <button>Cancel</button><button type=button>Sign in with Google</button><button>Kirjaudu</button></form>`,
      ['Password', 'Kirjaudu'],
    ],
    [
      'a div, with no form element',
      `<header><input aria-label=Query><button>Search</button></header>
       <main><div><p><input aria-label=Name></p><div>${PASSWORD}<div onclick=";">登录</div></div></div></main>`,
      ['Name', 'Password', '登录'],
    ],
    [
      'a link with no address',
      `<form>${PASSWORD}<a href="javascript:;">Log in</a></form>`,
      ['Password', 'Log in'],
    ],
    [
      'a button in an unknown language',
      `<div>${PASSWORD}<button>Ingia</button></div>`,
      ['Password', 'Ingia'],
    ],
    [
      'a button tied by its attribute',
      `<form id=f>${PASSWORD}</form><button form=f>Onward</button><button>Save</button>`,
      ['Password', 'Onward'],
    ],
    [
      "a dialog's button outside the form",
      `<dialog open><form>${PASSWORD}</form><p><button>Close</button><button>Save</button></dialog>`,
      ['Password', 'Save'],
    ],
    [
      "the parent's button for a frame",
      `<form>${frame('<form><input name=cardnumber></form>')}<button>Subscribe</button></form>`,
      ['cardnumber', 'Subscribe'],
    ],
    [
      "the parent's button for a frame that has buttons too",
      `<form>${frame('<form><input name=cardnumber><button>Save</button></form>')}<button>Subscribe</button></form>`,
      ['cardnumber', 'Save', 'Subscribe'],
    ],
    [
      "an order's button beside the total",
      `<form><input name=cvc><button>Save</button></form>
       <aside><button>Apply</button><button>Place order</button></aside>`,
      ['cvc', 'Save', 'Place order'],
    ],
  ])('%s', async (_, html, expected) => {
    expect(senders(await reader.show(html))).toEqual(expected);
  });

  test('a submit button called Cancel counts once there is a secret to send', async () => {
    const html = `<form>${PASSWORD}<input type=submit value=Cancel><button>Log in</button></form>`;
    expect(senders(await reader.show(html))).not.toContain('Cancel');
    await reader.page.fill('[type=password]', 'correct horse');
    expect(senders(await reader.read())).toContain('Cancel');
  });
});

describe('risky buttons', () => {
  const dialog = (text, name) => `<div role=dialog><p>${text}</p><button>${name}</button></div>`;
  test.each([
    ['<button>Place your order</button>', 'payment'],
    ['<button>Pay €12.50</button>', 'payment'],
    ['<button>Zahlungspflichtig bestellen</button>', 'payment'],
    ['<button>立即支付</button>', 'payment'],
    ['<p>Visa •••• 4242</p><button>Buy now</button>', 'payment'],
    [dialog('Your card ending in 4242 will be charged $9.', 'Confirm'), 'payment'],
    ['<h1>Notely wants to access your account</h1><button>Allow</button>', 'consent'],
    ['<button>Authorize Notely</button>', 'consent'],
    ['<button>Generate new token</button>', 'consent'],
    ['<button>Create API key</button>', 'consent'],
    ['<h2>SSH keys</h2><form><textarea></textarea><button>Add key</button></form>', 'consent'],
    ['<button>Delete my account</button>', 'deletion'],
    ['<button>注销账号</button>', 'deletion'],
    [dialog('Really delete your account?', 'Yes'), 'deletion'],
    [dialog('Really delete your account?', 'Cancel'), undefined],
    [dialog('We and our partners would like to access cookies.', 'Allow'), undefined],
    [dialog('Delete this comment?', 'Delete'), undefined],
    ['<h1>How do I delete my account?</h1><article><button>Delete</button></article>', undefined],
    ['<h1>Sign in to access your account</h1><button>Continue</button>', undefined],
    ['<p>Visa •••• 4242</p><button>Add to cart</button>', undefined],
    ['<p>Visa •••• 4242</p><a href=/checkout>Buy now</a>', undefined],
    ['<button>Buy now</button>', undefined],
    ['<button>Checkout</button>', undefined],
    ['<input type=email><button>Subscribe</button>', undefined],
    ['<a href=/help>Delete my account</a>', undefined],
  ])('%s', async (html, risk) => {
    const reading = await reader.show(html);
    expect(actionRisk(reading, reading.controls.at(-1))).toBe(risk);
  });
});
