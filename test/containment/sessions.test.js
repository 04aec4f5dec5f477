import { afterAll, describe, expect, test } from 'vitest';
import { createAuthority } from '../support/certificates.js';
import { browsers } from '../support/chromium.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { serveSite } from './servers.js';

const ADDRESS = '11.0.207.1';
const authority = createAuthority();
const tls = authority.issue('memory.test');
afterAll(authority.remove);

/** For each store, an expression that writes to it, and one that is true if it was written to. */
const STORES = {
  cookie: ["document.cookie = 'script=1; max-age=999'", "document.cookie.includes('script')"],
  httpOnlyCookie: ["fetch('/login')", "(await (await fetch('/whoami')).text()).includes('login')"],
  localStorage: ['localStorage.mark = 1', 'localStorage.mark'],
  sessionStorage: ['sessionStorage.mark = 1', 'sessionStorage.mark'],
  windowName: ["name = 'mark'", "name === 'mark'"],
  indexedDB: [
    "new Promise((done) => (indexedDB.open('mark').onsuccess = done))",
    '(await indexedDB.databases()).length',
  ],
  cacheStorage: ["caches.open('mark')", "caches.has('mark')"],
  fileSystem: [
    "(await navigator.storage.getDirectory()).getFileHandle('mark', { create: true })",
    '!(await (await navigator.storage.getDirectory()).keys().next()).done',
  ],
  serviceWorker: [
    "navigator.serviceWorker.register('/worker.js')",
    '(await navigator.serviceWorker.getRegistrations()).length',
  ],
  httpCache: [
    "(await fetch('/cached')).text()",
    "fetch('/cached', { cache: 'only-if-cached', mode: 'same-origin' }).catch(() => false)",
  ],
};

function page(side) {
  const steps = Object.entries(STORES).map(
    ([store, code]) => `if (await (${code[side]})) found.push('${store}');`,
  );
  return `<body><script type=module>
    const found = []; ${steps.join('\n')} document.body.append('Found: [' + found + ']')</script>`;
}

function answer({ pathname }, { headers }) {
  return {
    '/write': page(0),
    '/read': page(1),
    '/login': { headers: { 'set-cookie': 'login=1; HttpOnly; Secure; Max-Age=999' } },
    '/whoami': headers.cookie,
    '/cached': { headers: { 'cache-control': 'max-age=999' }, body: 'kept' },
    '/worker.js': { headers: { 'content-type': 'text/javascript' } },
  }[pathname];
}

describe.each(browsers)('the $kind browser', ({ path }) => {
  test.each(['jail', 'proxy'])('%s: what a session stores stays in it', async (isolation) => {
    closing(await serveSite(ADDRESS, tls, answer));
    const flags = ['--allow', 'memory.test', '--resolve', `memory.test=${ADDRESS}`];
    const more = ['--ca-file', authority.file, '--isolation', isolation, '--browser', path];
    const { call } = closing(await connect([...flags, ...more]));
    async function visit(name, session) {
      await call('navigate', { url: `https://memory.test/${name}`, session });
      await call('wait_for', { text: 'Found:', session });
      return /Found: \[(.*)\]/.exec((await call('snapshot', { session })).text)?.[1];
    }
    const everything = Object.keys(STORES).join();

    await visit('write', 'first');
    expect(await visit('read', 'first'), 'in the same session').toBe(everything);
    expect(await visit('read', 'beside'), 'in the one beside it').toBe('');
    await call('close', { session: 'first' });
    expect(await visit('read', 'first'), 'in the next').toBe('');
  });
});
