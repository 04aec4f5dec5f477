import { expect, test } from 'vitest';
import { clickAt, key, keys } from './person.js';
import { PASSWORD, useOperator } from './rig.js';

const rig = useOperator();
const { ok, refused, visit, operator } = rig;
const first = 'style="position:absolute;left:0;top:0"';
const field = `<input id=s type=password aria-label=Password ${first}><p style="height:40px"></p>`;
const paste = (text) => [{ type: 'text', text }];

/** A person clicks the page's first field, makes these inputs and hands back. */
async function person(html, inputs) {
  await visit(html);
  const { session } = (await operator('overview')).sessions[0];
  await operator('takeOver', { session });
  await operator('input', { session, inputs: [...clickAt(10, 10), ...inputs] });
  await operator('resume', { session });
}

test('a name that a password begins with stays readable, or it would give that away', async () => {
  await person(
    `<form><input aria-label=User ${first}><p>Hello trial</p><input type=password aria-label=Password><button>Sign in</button></form>`,
    [...paste('trial'), ...key('Tab', 9), ...keys('trial-1')],
  );
  expect(await ok('snapshot')).toMatch(/"User" \[e\d+\]: trial[^]*Hello trial/);
});

test.each([
  ['a field', '<input id=e aria-label=Echo>', 'value'],
  ['an editor', '<div id=e contenteditable role=textbox aria-label=Echo></div>', 'textContent'],
])(
  'a secret among other text in %s cannot be cut short, until it is replaced',
  async (_, echo, part) => {
    await person(
      `${field}${echo}<script>s.oninput = () => e.${part} = 'key: ' + s.value</script>`,
      paste(PASSWORD),
    );
    await rig.click('textbox "Echo"');
    await refused('denied', 'press_key', { key: 'Backspace' });
    await ok('type', { target: 'textbox "Echo"', text: 'plain' });
    expect(await ok('press_key', { key: 'Backspace' })).toMatch(/plai\b/);
  },
);

test('a selected word of a secret cannot be dragged out', async () => {
  await person(
    `<form>${field}<button>Sign in</button></form><span id=e role=button aria-label=Echo></span><p><textarea aria-label=Notes></textarea><script>s.oninput = () => e.textContent = s.value</script>`,
    paste('!!correcthorse!!'),
  );
  await rig.click('button "Echo"', { doubleClick: true });
  const { text } = await rig.call('drag', {
    startTarget: 'button "Echo"',
    endTarget: 'textbox "Notes"',
  });
  expect(text).not.toContain('correcthorse');
  expect(text).toMatch(/^denied: /);
});

test('undo does not bring a part of a secret back', async () => {
  await person(`${field}<input aria-label=Notes>`, paste(PASSWORD));
  await rig.click('textbox "Notes"');
  await refused('denied', 'press_key', { key: 'Control+z' });
  await visit('<input aria-label=Notes>');
  await ok('type', { target: 'textbox "Notes"', text: '?' });
  expect(await ok('press_key', { key: 'Control+z' })).not.toContain('?');
});

test.each([
  ['pasted', paste('481516')],
  ['typed', keys('481516')],
])('a %s code is secret though its field goes as soon as it is full', async (_, inputs) => {
  await person(
    `<input autocomplete=one-time-code aria-label=Code ${first} oninput="if (value.length === 6) document.body.textContent = 'Got ' + value + '.'">`,
    inputs,
  );
  expect(await ok('snapshot')).toContain('Got [redacted].');
});

test('a card number is secret without its spaces too', async () => {
  await person(
    `<input autocomplete=cc-number aria-label=Card ${first} oninput="e.textContent = 'Card ' + value.replaceAll(' ', '')"><p id=e style="margin-top:50px">`,
    paste('4000 0566 5566 5556'),
  );
  expect(await ok('snapshot')).toContain('Card [redacted]');
});

test('a part of a secret that the page has highlighted cannot be tested for as a target', async () => {
  await person(
    `${field}<p id=e></p><p><mark>pla</mark>in</p><script>s.oninput = () => e.innerHTML = '<mark>' + s.value.slice(0, 4) + '</mark>' + s.value.slice(4) + ' it is'</script>`,
    paste('correcthorse'),
  );
  await refused('not_found', 'hover', { target: 'text "corr"' });
  await ok('hover', { target: 'text "pla"' });
  expect(await ok('snapshot')).toContain('\n[redacted] it is\n');
});
