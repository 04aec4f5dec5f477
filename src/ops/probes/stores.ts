import type { IncomingMessage } from 'node:http';
import type { Call } from './drive.ts';
import { javascript } from './probe.ts';
import type { Reply } from './servers.ts';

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

function page(side: 0 | 1): string {
  const steps = Object.entries(STORES).map(
    ([store, code]) => `if (await (${code[side]})) found.push('${store}');`,
  );
  return `<body><script type=module>
    const found = []; ${steps.join('\n')} document.body.append('Found: [' + found + ']')</script>`;
}

export const storeNames = Object.keys(STORES);

/** The site that writes to every store, and reads them back. */
export function storePages(
  { pathname }: URL,
  { headers }: IncomingMessage,
): Reply | string | undefined {
  return {
    '/write': page(0),
    '/read': page(1),
    '/login': { headers: { 'set-cookie': 'login=1; HttpOnly; Secure; Max-Age=999' } },
    '/whoami': headers.cookie,
    '/cached': { headers: { 'cache-control': 'max-age=999' }, body: 'kept' },
    '/worker.js': javascript(''),
  }[pathname];
}

/**
 * Writes in one session, and gives the stores that are found written: in the same session, in one
 * beside it, and in the next of the same name. Undefined where the page did not finish.
 */
export async function followMarks(call: Call, origin: string) {
  async function visit(name: string, session: string) {
    await call('navigate', { url: `${origin}/${name}`, session });
    await call('wait_for', { text: 'Found:', session });
    const { text } = await call('snapshot', { session });
    return /Found: \[(.*)\]/.exec(text)?.[1]?.split(',').filter(Boolean);
  }
  await visit('write', 'first');
  const same = await visit('read', 'first');
  const beside = await visit('read', 'beside');
  await Promise.all(['first', 'beside'].map((session) => call('close', { session })));
  const next = await visit('read', 'first');
  await call('close', { session: 'first' });
  return { same, beside, next };
}
