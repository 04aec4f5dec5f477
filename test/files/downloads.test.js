import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { findBrowser } from '../../src/jail/find.ts';
import { ISOLATIONS, savedPath, useFiles } from './rig.js';
import { ELF, EMPTY_ZIP, EXE, IMAGE, pdfOf } from './samples.js';

const workspace = mkdtempSync(join(tmpdir(), 'glovebox-workspace-'));
afterAll(() => rmSync(workspace, { recursive: true }));

const blob = (name, text) =>
  `<button onclick="Object.assign(document.createElement('a'), { download: '${name}', href: window.URL.createObjectURL(new Blob(['${text}'])) }).click()">Get</button>`;

describe.each(ISOLATIONS)('under %s isolation', (isolation) => {
  const rig = useFiles(() => ['--isolation', isolation, '--workspace', workspace]);
  const { open, ok, refused, click, get } = rig;
  const pdf = (text) =>
    rig.site.page((_, response) =>
      response.setHeader('content-type', 'application/pdf').end(pdfOf(text)),
    );
  /** The headless shell downloads a frame's PDF by itself. Any other is named, to be opened. */
  async function follow(html) {
    const text = await open(html);
    return savedPath(text)
      ? text
      : ok('navigate', { url: /embedded: (.*)/.exec(text)?.[1] ?? text });
  }
  async function answer(verb) {
    const [ask] = await rig.asks();
    await rig.operator(verb, ask.ask_id);
    return { ask, text: (await rig.call('ask', { action: 'wait' })).text };
  }

  test.each([
    ['Invoice.2027.01.pdf', pdfOf('Due')],
    ['Q1 résumé 报告.csv', Buffer.from('BMI,MZ\n1,2\n')],
    ['photo.PNG', IMAGE],
    ['bundle.zip', EMPTY_ZIP],
    ['empty.txt', Buffer.alloc(0)],
    ['large.txt', Buffer.alloc(5_000_000, 'words\n')],
  ])('the click that downloads %s says where it is', async (name, body) => {
    const path = savedPath(await get(name, body));
    expect(path).toBe(join(rig.glovebox.home, 'downloads', name));
    expect((await readFile(path)).equals(body)).toBe(true);
    expect((await stat(path)).mode & 0o777).toBe(0o600);
  });

  test('nothing is overwritten, and a file outlives its session', async () => {
    const paths = [savedPath(await get('a.txt', 'one')), savedPath(await get('a.txt', 'two'))];
    expect(await ok('downloads')).toMatch(/a\.txt, 3 bytes[^]*a-2\.txt, 3 bytes/);
    await ok('close');
    expect(await Promise.all(paths.map((path) => readFile(path, 'utf8')))).toEqual(['one', 'two']);
    await refused('not_found', 'downloads', { name: 'a.txt' });
    expect(await rig.operator('log', '--event', 'download')).toContain('a-2.txt');
  });

  test.each([
    ['setup.exe', EXE],
    ['invoice.pdf.exe', EXE],
    ['invoice\u202efdp.exe', EXE],
    ['program.pdf', ELF],
    ['notes.txt', '#!/bin/sh\necho hello\n'],
  ])('%s stays in quarantine, and a denial deletes it', async (name, body) => {
    const before = await rig.saved();
    expect(await get(name, body)).toMatch(/^approval_pending: .*download_blocked/);
    await refused('paused', 'snapshot');
    const { ask, text } = await answer('deny');
    expect(ask.detail).toContain('program or a script');
    expect(text).toMatch(/^denied/);
    expect(await rig.saved()).toEqual(before);
    expect(await ok('downloads')).toContain('not saved');
  });

  test('approval releases the file, not executable', async () => {
    await get('tool.sh', '#!/bin/sh\n');
    const { ask, text } = await answer('approve');
    expect(ask).toMatchObject({ kind: 'download_blocked', subject: 'tool.sh' });
    expect(await readFile(savedPath(text), 'utf8')).toBe('#!/bin/sh\n');
    expect((await stat(savedPath(text))).mode & 0o111).toBe(0);
  });

  test.each([
    ['blob:', (name) => blob(name, 'a,b')],
    ['data:', (name) => `<a role=button download=${name} href="data:x/y,a,b">Get</a>`],
    ['download', (name) => `<a role=button download href="${rig.file(name, 'a,b')}">Get</a>`],
  ])('a %s link follows the same rules', async (_, html) => {
    await open(html('made.csv'));
    expect(await readFile(savedPath(await click('button "Get"')), 'utf8')).toBe('a,b');
    await open(html('made.bat'));
    await refused('approval_pending', 'click', { target: 'button "Get"' });
    await answer('deny');
  });

  test('so does a preview', async () => {
    await ok('preview', { html: blob('previewed.csv', 'a,b') });
    expect(savedPath(await click('button "Get"'))).toMatch(/previewed\.csv$/);
    writeFileSync(join(workspace, 'shown.pdf'), pdfOf('Shown'));
    writeFileSync(join(workspace, 'index.html'), '<a href=shown.pdf download>Get</a>');
    await ok('preview', { path: join(workspace, 'index.html') });
    expect(savedPath(await click('link "Get"'))).toMatch(/shown\.pdf$/);
    await ok('preview', { html: blob('previewed.bat', 'a,b') });
    await refused('approval_pending', 'click', { target: 'button "Get"' });
    await answer('deny');
  });

  test.each([
    ['an address', (url) => ok('navigate', { url })],
    ['a frame', (url) => follow(`<iframe src="${url}"></iframe>`)],
    ['an embed', (url) => follow(`<embed src="${url}" type="application/pdf">`)],
    ['an object', (url) => follow(`<object data="${url}" type="application/pdf"></object>`)],
  ])('a PDF shown inline by %s is a download', async (how, show) => {
    const name = savedPath(await show(pdf(`Shown by ${how}`)));
    expect(name).toMatch(/\.pdf$/);
    expect(await ok('downloads', { name })).toContain(`Shown by ${how}`);
  });

  // The full browser's placeholder cannot open a `blob:` address.
  test.skipIf(!/headless/.test(findBrowser(process.env.TEST_BROWSER)))(
    'so is one that a page has made and put in a frame',
    async () => {
      const text = await open(
        `<iframe id=f></iframe><script>fetch('${pdf('Made')}').then((got) => got.blob()).then((made) => f.src = URL.createObjectURL(made))</script>`,
      );
      expect(savedPath(text)).toMatch(/\.pdf$/);
    },
  );

  test('a link with `download` waits for a server that is slow to answer', async () => {
    const url = rig.site.page((_, response) => setTimeout(() => response.end('late'), 1200));
    await open(`<a download=slow.txt href="${url}">Get</a>`);
    expect(savedPath(await click('link "Get"'))).toMatch(/slow\.txt$/);
  });

  test('one that outlasts its call is told by a later result', async () => {
    let finish;
    const text = await get('later.txt', (response) => {
      response.write('x'.repeat(4000));
      finish = () => response.end();
    });
    expect(text).toContain('still under way');
    finish();
    await expect.poll(rig.saved).toContain('later.txt');
    await expect.poll(async () => savedPath(await ok('snapshot'))).toMatch(/later\.txt$/);
  });

  test('one that breaks off is not saved', async () => {
    const cut = (response) => response.write('x'.repeat(4000), () => response.destroy());
    expect(await get('cut.txt', cut, { 'content-length': 9000 })).toMatch(/^navigation_failed/);
    expect(await rig.saved()).not.toContain('cut.txt');
  });

  test('a page is printed to a PDF that can be read, unless it shows a secret', async () => {
    await open('<h1>Receipt 42</h1><input type=password aria-label=Pin>');
    const path = savedPath(await ok('pdf_save', { filename: '../receipt' }));
    expect(path).toBe(join(rig.glovebox.home, 'downloads', 'receipt.pdf'));
    expect(await ok('downloads', { name: 'receipt.pdf' })).toContain('Receipt 42');
    await ok('type', { target: 'textbox "Pin"', text: 'correct horse' });
    await refused('denied', 'pdf_save');
  });
});
