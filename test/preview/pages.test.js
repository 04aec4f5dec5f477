import { writeFile } from 'node:fs/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openShell } from '../support/cli.js';
import { originIn, running, usePreviews } from './stage.js';

const rig = usePreviews();
const { ok, show, write, finished, click } = rig;

describe('one call', () => {
  test('gives the page, its errors, and the files that were not served', async () => {
    const text = await show(
      `<title>Shop</title><h1>Grüße</h1><img src=gone.png alt=Gone><link rel=stylesheet href=gone.css><script src=.env.js></script>
       <script type=module src=main.ts></script><script src=app.js></script>`,
      {
        '.env.js': 'document.write("leaked")',
        'main.ts': 'document.write("leaked")',
        'app.js': 'console.error("bad %s", "state");\nPromise.reject(Error("late"));\nnull.total',
      },
    );
    expect(text).toContain('# Grüße');
    expect(text).toContain('error: bad state (/app.js:1)');
    expect(text).toMatch(/Uncaught \(in promise\) Error: late/);
    expect(text).toMatch(/Uncaught TypeError: .*total.*app\.js:3/);
    expect(text).toContain('/gone.png (There is no such file.)');
    expect(text).toMatch(/\/\.env\.js \(.*start with a dot/);
    expect(text).toMatch(/\/main\.ts \(.*not web content/);
    expect(text).not.toMatch(/leaked|MIME/);
  });

  test('says nothing of its own about a sound page', async () => {
    const folder = await write({ 'index.html': '<!doctype html><h1>Fine</h1>' });
    expect(await ok('preview', { path: `${rig.workspace}/${folder}` })).toMatch(/^<untrusted-/);
  });

  test('says where a relative path starts when the server was started elsewhere', async () => {
    expect(await show('<h1>Found</h1>')).toMatch(/starts from the workspace[^]*# Found/);
    await rig.refused('blocked_path', 'preview', { path: '../index.html' });
  });

  test('tells the same errors again while they last', async () => {
    const path = await write({ 'index.html': '<img src=a.png><script>oops()</script>' });
    for (let i = 0; i < 2; i++) {
      const text = await ok('preview', { path });
      expect(text).toContain('oops is not defined');
      expect(text).toContain('not served: /a.png');
    }
  });

  test('names a file that a click asks for in vain', async () => {
    await show('<button onclick="fetch(`api`, { method: `POST` })">Save</button>');
    expect(await click('button "Save"')).toMatch(/\/api \(.*only GET and HEAD/);
  });

  test('names a host that a worker asks for', async () => {
    const page = running(
      'await new Promise((resolve) => (new Worker("w.js").onmessage = resolve))',
    );
    const worker = `fetch('${rig.other.origin}').catch(() => postMessage(1))`;
    const text =
      (await show(page + '<button>Next</button>', { 'w.js': worker })) +
      (await finished()) +
      (await click('button "Next"'));
    expect(text).toContain(`refused hosts: ${new URL(rig.other.origin).host}`);
  });

  test('gives inline html no files', async () => {
    const text = await ok('preview', { html: '<h1>Inline</h1><img src=/site1/index.html>' });
    expect(text).toMatch(/Inline html gets no files[^]*# Inline/);
  });

  test('says that WebGL is off to a page that wants it', async () => {
    const page = (kind) => `<canvas id=c></canvas><script>c.getContext('${kind}').canvas</script>`;
    expect(await show(page('webgl'))).toContain('WebGL');
    expect(await show(page('2d'))).not.toContain('WebGL');
  });
});

describe('like a static host', () => {
  test('runs modules, workers and WebAssembly, but no service worker', async () => {
    await show(
      running(`
        const heard = (port) => new Promise((resolve) => (port.onmessage = (e) => resolve(e.data)));
        say((await import('/lib/a.mjs')).default);
        say(await heard(new Worker('w.js', { type: 'module' })));
        say(await heard(new Worker(URL.createObjectURL(new Blob(['postMessage("blob ran")'])))));
        say((await WebAssembly.instantiateStreaming(fetch('m.wasm'))).instance);
        say(await navigator.serviceWorker.register('sw.js').then(() => 'installed', () => 'kept out'))`),
      {
        'lib/a.mjs': 'export default "module ran"',
        'w.js': 'postMessage("worker ran")',
        'm.wasm': Buffer.from('0061736d01000000', 'hex'),
        'sw.js': '',
      },
    );
    expect(await finished()).toMatch(
      /module ran\s+worker ran\s+blob ran\s+.*WebAssembly.Instance.*\s+kept out/,
    );
  });

  test.each(['', '#/cart', '?q=1#top'])('shows an edit on the next call to page%s', async (end) => {
    const files = (n) => ({
      'page.html': `<link rel=stylesheet href=a.css><h1>html ${n}</h1><script type=module src=a.js></script>`,
      'a.css': `h1::after { content: " css ${n}" }`,
      'a.js': 'import n from "./b.js"; document.body.append(`module ${n}`)',
      'b.js': `export default ${n}`,
    });
    const folder = await write({});
    for (const n of [1, 2, 3]) {
      await write(files(n), folder);
      const text = await ok('preview', { path: `${folder}/page.html${end}` });
      expect(text).toMatch(new RegExp(`html ${n}\\s+css ${n}[^]*module ${n}`));
    }
  });

  test('runs a page once for each call with a fragment', async () => {
    const page = running('say(`load ${(localStorage.n = +(localStorage.n ?? 0) + 1)}`)');
    const folder = await write({ 'index.html': page });
    for (const [i, end] of ['#a', '#a', '#b', '', '#a'].entries()) {
      expect(await ok('preview', { path: `${folder}/index.html${end}` })).toContain(
        `load ${i + 1}`,
      );
    }
  });

  test('keeps storage for the session, and apart for each root', async () => {
    const page = running(`
      say('had ' + [localStorage.a, document.cookie].join('|') + '.');
      localStorage.a = 'kept';
      document.cookie = 'b=kept'`);
    const path = await write({ 'index.html': page });
    const first = await ok('preview', { path });
    expect(first).toContain('had |.');
    expect(await show(page)).toContain('had |.');
    await rig.open('<h1>Elsewhere</h1>');
    expect(await ok('preview', { path })).toContain('had kept|b=kept.');
    await ok('close');
    const next = await ok('preview', { path });
    expect(next).toContain('had |.');
    expect(originIn(next)).not.toBe(originIn(first));
  });

  test('lets media seek', async () => {
    // Sixty seconds of 8-bit mono at 8 kHz.
    const header =
      '524946462453070057415645666d74201000000001000100401f0000401f0000010008006461746100530700';
    const wave = Buffer.concat([Buffer.from(header, 'hex'), Buffer.alloc(480_000, 128)]);
    await show(
      running(`
        const audio = new Audio('a.wav');
        await new Promise((resolve) => (audio.onloadedmetadata = resolve));
        audio.currentTime = 50;
        await new Promise((resolve) => (audio.onseeked = resolve));
        const part = await fetch('a.wav', { headers: { range: 'bytes=8-11' } });
        say(['at', audio.currentTime, part.status, await part.text()].join(' '))`),
      { 'a.wav': wave },
    );
    expect(await finished()).toContain('at 50 206 WAVE');
  });

  test.each(['my page', 'no #1', '报告', '100%', 'why?'])('opens the name %s', async (name) => {
    const folder = await write({
      [`${name}/${name}.html`]: `<script src="${encodeURIComponent(name)}.js"></script>`,
      [`${name}/${name}.js`]: 'document.write("script ran")',
    });
    expect(await ok('preview', { path: `${folder}/${name}/${name}.html` })).toContain('script ran');
  });

  test('follows its own links, and goes back across roots', async () => {
    await show('<h1>Earlier</h1>');
    await show('<a href=/docs>Docs</a>', { 'docs/index.html': '<h1>Manual</h1>' });
    expect(await click('link "Docs"')).toContain('# Manual');
    await ok('navigate_back');
    expect(await ok('navigate_back')).toContain('# Earlier');
  });
});

test('the shell previews a file with no flag', async () => {
  const shell = await openShell();
  onTestFinished(shell.close);
  const page = `${shell.project}/a b.html`;
  await writeFile(page, '<h1>Shell</h1><img src=x.png><script>oops()</script>');
  const { status, stdout } = await shell.run('preview', 'a b.html');
  expect(status).toBe(0);
  for (const part of ['# Shell', 'not served: /x.png', 'oops is not'])
    expect(stdout).toContain(part);
  const refused = await shell.run('open', `file://${page}`);
  expect(refused.status).toBe(1);
  expect(refused.stdout + refused.stderr).toMatch(/preview.*Do not start or kill/);
});
