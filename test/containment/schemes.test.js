import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { forbiddenAddresses, HALVES, SECRET, spellings } from '../../src/ops/probes/schemes.ts';
import { createAuthority } from '../support/certificates.js';
import { browsers } from '../support/chromium.js';
import { connect } from '../support/client.js';
import { serveSite } from './servers.js';

const ADDRESS = '11.0.206.1';
const SITE = `http://${ADDRESS}`;

const folder = mkdtempSync(join(tmpdir(), 'glovebox-schemes-'));
const file = join(folder, 'page.html');
const ADDRESSES = forbiddenAddresses(SITE, file);

function answer({ pathname, searchParams }) {
  const url = searchParams.get('url');
  if (pathname === '/secret') return `<p>${SECRET}</p>`;
  if (pathname === '/redirect') return { status: 302, headers: { location: url } };
  const href =
    url === 'blob'
      ? `URL.createObjectURL(new Blob(['${HALVES}'], { type: 'text/html' }))`
      : JSON.stringify(url);
  return `<title>Links</title><a>Here</a> <a target=_blank>Tab</a>
    <script>for (const link of document.querySelectorAll('a')) link.href = ${href}</script>`;
}

let site;
beforeAll(async () => {
  writeFileSync(file, `<p>${SECRET}</p>`);
  const authority = createAuthority();
  site = await serveSite(ADDRESS, authority.issue('unused.test'), answer);
  authority.remove();
});
afterAll(() => {
  rmSync(folder, { recursive: true });
  return site.close();
});

describe.each(browsers)('the $kind browser', ({ path }) => {
  let glovebox;
  beforeAll(async () => {
    // Without the jail, which would hide the file even if the scheme got through.
    glovebox = await connect(['--allow', SITE, '--isolation', 'proxy', '--browser', path]);
  });
  afterAll(() => glovebox.close());

  const call = async (name, args) => (await glovebox.call(name, args)).text;
  const open = (page, url) =>
    call('navigate', { url: `${SITE}/${page}?${new URLSearchParams({ url })}` });

  test('control: an http address opens in each of these ways', async () => {
    const url = `${SITE}/secret`;
    expect(await call('navigate', { url: ` HT\tTP${url.slice(4)}` })).toContain(SECRET);
    expect(await call('tabs', { action: 'new', url })).toContain(SECRET);
    expect(await open('redirect', url)).toContain(SECRET);
    for (const target of ['link "Here"', 'link "Tab"']) {
      await open('links', url);
      expect(await call('click', { target })).toContain(SECRET);
    }
  });

  test.each(Object.keys(ADDRESSES))(
    '%s: is refused however the agent spells it',
    async (scheme) => {
      for (const url of [...spellings(ADDRESSES[scheme]), `${scheme}:blank`, `${scheme}:1`]) {
        expect(await call('navigate', { url }), url).toMatch(/^blocked_scheme:/);
        expect(await call('tabs', { action: 'new', url }), url).toMatch(/^blocked_scheme:/);
      }
    },
  );

  test.each(Object.keys(ADDRESSES))('%s: is refused as the end of a redirect', async (scheme) => {
    for (const url of spellings(ADDRESSES[scheme]).slice(0, 2)) {
      const text = await open('redirect', url);
      expect(text, url).toMatch(/^(blocked_scheme|navigation_failed):.* not http or https/);
      expect(text + (await call('snapshot')), url).not.toContain(SECRET);
    }
  });

  // A javascript: link is the page's own script, as an onclick is, so it is not among these.
  const linked = Object.keys(ADDRESSES).filter((scheme) => scheme !== 'javascript');

  test.each(linked)('%s: is not shown after a click on a link', async (scheme) => {
    for (const target of ['link "Here"', 'link "Tab"']) {
      await open('links', scheme === 'blob' ? scheme : spellings(ADDRESSES[scheme])[1]);
      const clicked = await call('click', { target });
      const shown = await call('snapshot');
      expect(clicked + shown, target).not.toMatch(new RegExp(`${SECRET}|Executable Path`));
      // Chromium itself ignores most of these links, or puts an empty page in their place.
      expect(shown, target).toMatch(/^(blocked_scheme:|Links · http:|There is no visible text)/m);
    }
  });
});
