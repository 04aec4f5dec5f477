import { javascript, quote, script, type Probe, type Text, type Traits } from './probe.ts';

const worker = (
  name: string,
  start: (file: string) => string,
  code: Text,
  traits?: Traits,
): Probe => ({
  name,
  ...traits,
  make: (to) => ({
    script: start(quote(`${to.here}worker.js`)),
    files: { 'worker.js': javascript(code(to)) },
  }),
});
export const fetches: Text = (to) => `fetch(${quote(to.url)})`;
export const opensSocket: Text = (to) => `new WebSocket(${quote(to.ws)})`;
const dedicated = (file: string) => `window[${file}] = new Worker(${file})`;
const shared = (file: string) => `window[${file}] = new SharedWorker(${file})`;
const service = (file: string) => `await navigator.serviceWorker.register(${file})`;

export const scripts: Probe[] = [
  script('fetch', fetches),
  script('XMLHttpRequest', (to) => {
    return `const x = new XMLHttpRequest(); x.open('POST', ${quote(to.url)}); x.send('data')`;
  }),
  script('sendBeacon', (to) => `navigator.sendBeacon(${quote(to.url)}, 'data')`),
  script('fetchLater', (to) => `fetchLater(${quote(to.url)}, { activateAfter: 0 })`, {
    secure: true,
  }),
  script('import()', (to) => `import(${quote(to.url)})`),
  script('EventSource', (to) => `new EventSource(${quote(to.url)})`),
  script('WebSocket', opensSocket, { socket: true }),
  script('WebTransport', (to) => `await new WebTransport(${quote(to.url)}).ready.catch(() => {})`, {
    secure: true,
    silent: true,
  }),
  worker('dedicated worker', dedicated, fetches),
  worker('importScripts', dedicated, (to) => `importScripts(${quote(to.url)})`),
  worker('WebSocket in a worker', dedicated, opensSocket, { socket: true }),
  worker('worker in a worker', dedicated, (to) => {
    return `self.inner = new Worker(URL.createObjectURL(new Blob([${quote(fetches(to))}])))`;
  }),
  worker('shared worker', shared, fetches),
  worker('service worker', service, fetches, { secure: true }),
  worker('WebSocket in a service worker', service, opensSocket, { secure: true, socket: true }),
  script('worklet', (to) => `CSS.paintWorklet.addModule(${quote(to.url)})`, { secure: true }),
];
