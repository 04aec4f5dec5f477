import { describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { sent, useOperator } from './rig.js';

const comment =
  '<form method=post action=/in><input name=c aria-label=Comment value=hi><button>Post</button></form>';
const login = (next) =>
  `<form><input type=password aria-label=Password><button>Sign in</button></form><a href="${next}">Help</a>`;

/** Whether a page can open a WebSocket to its own site. */
async function opensSocket(rig) {
  const sockets = new WebSocketServer({ server: rig.shop.server });
  await rig.visit(`<p id=out></p><script>const s = new WebSocket(location.origin.replace('http', 'ws'));
    s.onopen = () => out.textContent = 'Socket open'; s.onerror = () => out.textContent = 'Socket failed'</script>`);
  await rig.ok('wait_for', { text: 'Socket' });
  sockets.close();
  return (await rig.ok('snapshot')).includes('Socket open');
}

describe('standard', () => {
  const rig = useOperator();

  test('types, posts, leaves a sign-in page and opens a WebSocket without asking', async () => {
    await rig.visit(comment);
    await rig.ok('type', { target: 'textbox "Comment"', text: 'hello', submit: true });
    expect(sent(rig.shop)).toHaveLength(1);
    await rig.visit(login(rig.shop.page('<p>Help page')));
    expect(await rig.click('link "Help"')).toContain('Help page');
    expect(await opensSocket(rig)).toBe(true);
    expect(await rig.asks()).toEqual([]);
  });
});

describe('strict', () => {
  const rig = useOperator(() => ['--preset', 'strict']);

  test.each([
    ['a form', () => comment],
    [
      'a script',
      () => `<button onclick="fetch('${rig.shop.origin}/in', {method: 'DELETE'})">Post</button>`,
    ],
  ])('asks before %s sends anything', async (_, html) => {
    await rig.visit(html());
    await rig.deny(await rig.asked('form_submit', 'click', { target: 'button "Post"' }));
    const ask = await rig.asked('form_submit', 'click', { target: 'button "Post"' });
    expect(sent(rig.shop)).toEqual([]);
    await rig.approve(ask);
    await rig.wait();
    expect(sent(rig.shop)).toHaveLength(1);
  });

  test('asks before leaving a page with a risky form, and only once for sending it', async () => {
    await rig.visit(login(rig.shop.page('<p>Help page')));
    await rig.approve(await rig.asked('form_submit', 'click', { target: 'link "Help"' }));
    expect((await rig.wait()).text).toContain('Help page');
    rig.shop.page('<p>Welcome', '/in');
    await rig.visit(
      '<form method=post action=/in><input name=s type=password aria-label=Password><button>Sign in</button></form>',
    );
    await rig.approve(
      await rig.asked('form_submit', 'type', {
        target: 'textbox "Password"',
        text: 'hunter22',
        submit: true,
      }),
    );
    expect((await rig.wait()).text).toContain('Welcome');
  });
});

describe('read-only', () => {
  const rig = useOperator(() => ['--preset', 'read-only']);

  test('types nothing, sends only GET and HEAD, and opens no WebSocket', async () => {
    await rig.visit(
      `${comment}<a href="${rig.shop.page('<p>Next page')}">Next</a><script>navigator.sendBeacon('/in')</script>`,
    );
    await rig.refused('denied', 'type', { target: 'textbox "Comment"', text: 'x' });
    await rig.click('textbox "Comment"');
    await rig.refused('denied', 'press_key', { key: 'x' });
    expect(await rig.refused('denied', 'click', { target: 'button "Post"' })).toContain(
      'read-only',
    );
    expect(sent(rig.shop)).toEqual([]);
    expect(await rig.click('link "Next"')).toContain('Next page');
    expect(await opensSocket(rig)).toBe(false);
  });
});

describe('--no-ask', () => {
  const rig = useOperator(() => ['--no-ask']);

  test('refuses whatever would ask', async () => {
    await rig.refused('blocked_host', 'navigate', { url: rig.stranger.origin });
    await rig.visit(
      `${login('/')}<input id=s type=password aria-label=Other oninput="fetch('/in?s=' + s.value)">`,
    );
    await rig.refused('denied', 'type', {
      target: 'textbox "Password"',
      text: 'hunter22',
      submit: true,
    });
    await rig.refused('denied', 'type', { target: 'textbox "Other"', text: 'hunter23' });
    await rig.refused('denied', 'ask', { action: 'takeover' });
    expect([await rig.asks(), sent(rig.shop)]).toEqual([[], []]);
  });
});
