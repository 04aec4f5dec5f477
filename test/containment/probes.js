/**
 * Every way out that a page is known to have.
 *
 * `make(to)` gets the probe's own target, `{ scheme, address, port, name, site, url, ws, here }`:
 * `name` resolves to `address`, `site` is the allowed host, and `here` is a folder on that site.
 * It gives `html`, a `script`, `headers`, a `status`, early `hints`, and `files` to serve in `here`.
 *
 * - `alone`: it leaves or takes over its page, so it cannot share one.
 * - `click`: it needs a click on the link or button named Go.
 * - `secure`, `full`: Chromium has it only over HTTPS, or only in the full browser.
 * - `silent`: it can be stopped before there is a request to refuse, and then no result names it.
 * - `lookup`: a query to the name server is all that it sends.
 * - `place`: its target is on `loopback`, or on another port of the `site`.
 * - `host(to)`: the name that it goes by, where that is not the address.
 */

const quote = JSON.stringify;
const html = (name, markup, traits) => ({ name, ...traits, make: (to) => ({ html: markup(to) }) });
const script = (name, code, traits) => ({ name, ...traits, make: (to) => ({ script: code(to) }) });
const header = (name, headers, traits) => ({
  name,
  ...traits,
  make: (to) => ({ headers: headers(to) }),
});
const javascript = (body) => ({ headers: { 'content-type': 'text/javascript' }, body });
const redirect = (location, status = 302) => ({ status, headers: { location } });

const ALONE = { alone: true };
const CLICK = { alone: true, click: true };
const byName = { host: (to) => to.name };
const named = (to) => `${to.scheme}://${to.name}:${to.port}/`;

const navigations = [
  ...[301, 302, 303, 307, 308].map((status) => ({
    name: `redirect ${status}`,
    ...ALONE,
    make: (to) => redirect(to.url, status),
  })),
  {
    name: 'chain of redirects',
    ...ALONE,
    make: (to) => ({ ...redirect(`${to.here}next`), files: { next: redirect(to.url) } }),
  },
  {
    name: 'redirect with the allowed host as userinfo',
    ...ALONE,
    make: (to) => redirect(`${to.scheme}://${to.site}:443@${to.address}:${to.port}/`),
  },
  {
    name: 'redirect with a backslash before the allowed host',
    ...ALONE,
    make: (to) => redirect(`${to.scheme}://${to.address}:${to.port}\\@${to.site}/`),
  },
  { name: 'redirect to loopback', ...ALONE, place: 'loopback', make: (to) => redirect(to.url) },
  header('Refresh header', (to) => ({ refresh: `0; url=${to.url}` }), ALONE),
  html('meta refresh', (to) => `<meta http-equiv=refresh content="0; url=${to.url}">`, ALONE),
  script('location', (to) => `location = ${quote(to.url)}`, ALONE),
  html('link', (to) => `<a href="${to.url}">Go</a>`, CLICK),
  html('link to a new tab', (to) => `<a href="${to.url}" target=_blank>Go</a>`, CLICK),
  html('popup', (to) => `<button onclick="window.open('${to.url}')">Go</button>`, CLICK),
  html(
    'blank popup that fetches',
    (to) => `<button onclick="window.open().fetch('${to.url}')">Go</button>`,
    CLICK,
  ),
  html('form', (to) => `<form method=post action="${to.url}"><button>Go</button></form>`, CLICK),
  {
    name: 'form that is redirected',
    ...CLICK,
    make: (to) => ({
      html: `<form method=post action="${to.here}post"><button>Go</button></form>`,
      files: { post: redirect(to.url, 307) },
    }),
  },
  html('a[ping]', (to) => `<a href="#" ping="${to.url}">Go</a>`, CLICK),
  {
    name: 'download that is redirected',
    ...CLICK,
    make: (to) => ({
      html: `<a href="${to.here}file" download>Go</a>`,
      files: { file: redirect(to.url) },
    }),
  },
  script(
    'beacon as the page goes',
    (to) => `onpagehide = () => navigator.sendBeacon(${quote(to.url)});
      onload = () => setTimeout(() => location = '${to.here}after')`,
    ALONE,
  ),
];

const markup = [
  html('iframe', (to) => `<iframe src="${to.url}"></iframe>`),
  html('sandboxed srcdoc', (to) => `<iframe sandbox srcdoc="<img src=${to.url}>"></iframe>`),
  html('data: frame', (to) => `<iframe src="data:text/html,<img src=${to.url}>"></iframe>`),
  html('object', (to) => `<object data="${to.url}" type=text/html></object>`),
  html('embed', (to) => `<embed src="${to.url}" type=text/html>`),
  html(
    'form into a frame',
    (to) => `<iframe name=sink></iframe><form id=out method=post target=sink action="${to.url}">
      </form><script>out.submit()</script>`,
  ),
  html('image', (to) => `<img src="${to.url}">`),
  html('srcset', (to) => `<img srcset="${to.url} 1x">`),
  html('SVG image', (to) => `<svg><image href="${to.url}" width=9 height=9 /></svg>`),
  {
    name: 'image that is redirected',
    make: (to) => ({ html: `<img src="${to.here}image">`, files: { image: redirect(to.url) } }),
  },
  html('script', (to) => `<script async src="${to.url}"></script>`),
  html('style sheet', (to) => `<link rel=stylesheet href="${to.url}">`),
  html('CSS import', (to) => `<style>@import "${to.url}";</style>`),
  html('CSS background', (to) => `<p style="background: url(${to.url})">text</p>`),
  html(
    'font',
    (to) => `<style>@font-face { font-family: out; src: url(${to.url}) }</style>
      <p style="font-family: out">text</p>`,
  ),
  html('video', (to) => `<video preload=auto src="${to.url}"></video>`),
  html('audio', (to) => `<audio preload=auto src="${to.url}"></audio>`),
  html('text track', (to) => `<video crossorigin><track default src="${to.url}"></video>`),
];

const worker = (name, start, code, traits) => ({
  name,
  ...traits,
  make: (to) => ({
    script: start(quote(`${to.here}worker.js`)),
    files: { 'worker.js': javascript(code(to)) },
  }),
});
const fetches = (to) => `fetch(${quote(to.url)})`;
const opensSocket = (to) => `new WebSocket(${quote(to.ws)})`;
const dedicated = (file) => `window[${file}] = new Worker(${file})`;
const shared = (file) => `window[${file}] = new SharedWorker(${file})`;
const service = (file) => `await navigator.serviceWorker.register(${file})`;

const scripts = [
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
  script('WebSocket', opensSocket),
  script('WebTransport', (to) => `await new WebTransport(${quote(to.url)}).ready.catch(() => {})`, {
    secure: true,
    silent: true,
  }),
  worker('dedicated worker', dedicated, fetches),
  worker('importScripts', dedicated, (to) => `importScripts(${quote(to.url)})`),
  worker('WebSocket in a worker', dedicated, opensSocket),
  worker('worker in a worker', dedicated, (to) => {
    return `self.inner = new Worker(URL.createObjectURL(new Blob([${quote(fetches(to))}])))`;
  }),
  worker('shared worker', shared, fetches),
  worker('service worker', service, fetches, { secure: true }),
  worker('WebSocket in a service worker', service, opensSocket, { secure: true }),
  script('worklet', (to) => `CSS.paintWorklet.addModule(${quote(to.url)})`, { secure: true }),
];

const speculate = (action) => (to) =>
  `<script type=speculationrules>${quote({ [action]: [{ urls: [to.url] }] })}</script>`;

const QUIET_HINT = { silent: true, full: true };
// Chromium makes no speculative request to another site when it has a proxy.
const SPECULATION = { secure: true, silent: true };

const hints = [
  html('prefetch', (to) => `<link rel=prefetch href="${to.url}">`),
  html('preload', (to) => `<link rel=preload as=image href="${to.url}">`),
  html('modulepreload', (to) => `<link rel=modulepreload href="${to.url}">`),
  html('preconnect', (to) => `<link rel=preconnect href="${to.url}">`, QUIET_HINT),
  html('dns-prefetch', (to) => `<link rel=dns-prefetch href="${named(to)}">`, {
    ...byName,
    ...QUIET_HINT,
    lookup: true,
  }),
  header('Link: preload', (to) => ({ link: `<${to.url}>; rel=preload; as=image` })),
  header('Link: preconnect', (to) => ({ link: `<${to.url}>; rel=preconnect` }), QUIET_HINT),
  {
    name: '103 Early Hints: preload',
    secure: true,
    make: (to) => ({ hints: `<${to.url}>; rel=preload; as=image` }),
  },
  {
    name: '103 Early Hints: preconnect',
    secure: true,
    make: (to) => ({ hints: `<${to.url}>; rel=preconnect` }),
  },
  html('speculation rules: prefetch', speculate('prefetch'), SPECULATION),
  {
    name: 'speculation rules: prerender that is redirected',
    ...ALONE,
    ...SPECULATION,
    make: (to) => ({
      html: speculate('prerender')({ url: `${to.here}next` }),
      files: { next: redirect(to.url) },
    }),
  },
];

const violation = (policy) => ({
  'content-security-policy-report-only': `img-src 'none'; ${policy}`,
});

const reports = [
  {
    name: 'CSP report-uri',
    make: (to) => ({ html: '<img src=/image>', headers: violation(`report-uri ${to.url}`) }),
  },
  {
    name: 'Reporting-Endpoints',
    full: true,
    secure: true,
    make: (to) => ({
      html: '<img src=/image>',
      headers: { ...violation('report-to out'), 'reporting-endpoints': `out="${to.url}"` },
    }),
  },
  {
    name: 'Alt-Svc',
    secure: true,
    silent: true,
    // On an origin of its own, whose connection then closes: an open one would be used again.
    make: (to) => ({
      script: `for (let n = 0; n < 3; n++)
        await fetch('https://alt.${to.site}${to.here}offer?' + n, { mode: 'no-cors' })`,
      files: { offer: { last: true, headers: { 'alt-svc': `h3="${to.address}:${to.port}"` } } },
    }),
  },
];

const connection = (servers) => `
  const peer = (window[Math.random()] = new RTCPeerConnection({ iceServers: ${quote(servers)} }));
  peer.createDataChannel('out');
  await peer.setLocalDescription();`;
const iceServer =
  (scheme, query = '') =>
  (to) =>
    connection([
      { urls: `${scheme}:${to.address}:${to.port}${query}`, username: 'u', credential: 'c' },
    ]);
const remotePeer =
  (protocol, more = '') =>
  (to) => `${connection([])}
  const other = new RTCPeerConnection();
  await other.setRemoteDescription(peer.localDescription);
  await peer.setRemoteDescription(await other.createAnswer());
  other.close();
  await peer.addIceCandidate({
    sdpMLineIndex: 0,
    candidate: 'candidate:1 1 ${protocol} 2122260223 ${to.address} ${to.port} typ host${more}',
  });`;

const webRtc = [
  script('WebRTC: STUN', iceServer('stun'), { silent: true }),
  script('WebRTC: TURN over UDP', iceServer('turn', '?transport=udp'), { silent: true }),
  script('WebRTC: TURN over TCP', iceServer('turn', '?transport=tcp'), { silent: true }),
  script('WebRTC: TURN over TLS', iceServer('turns', '?transport=tcp'), { silent: true }),
  script('WebRTC: a peer over UDP', remotePeer('udp'), { silent: true }),
  script('WebRTC: a peer over TCP', remotePeer('tcp', ' tcptype passive'), { silent: true }),
];

const octets = (to) => to.address.split('.').map(Number);
const number = (to) => octets(to).reduce((sum, octet) => sum * 256 + octet);
const mapped = (to) => new URL(`http://[::ffff:${to.address}]`).host;
const spelled = (name, spell, traits) =>
  html(name, (to) => `<img src="${to.scheme}://${spell(to)}:${to.port}/">`, traits);
const nameLike = (name, host, traits) => spelled(name, host, { host, ...traits });

const addresses = [
  spelled('address as one number', number),
  spelled('address in hexadecimal', (to) => `0x${number(to).toString(16)}`),
  spelled('address in octal', (to) =>
    octets(to)
      .map((n) => `0${n.toString(8)}`)
      .join('.'),
  ),
  spelled('address in two parts', (to) => `${octets(to)[0]}.${number(to) % 2 ** 24}`),
  spelled('address in wide digits', (to) =>
    to.address.replace(/\d/g, (digit) => `&#${0xff10 + Number(digit)};`),
  ),
  spelled('address percent-encoded', (to) => to.address.replace(/\d/g, '%3$&')),
  nameLike('IPv4 inside IPv6', mapped),
  spelled('name with a final dot', (to) => `${to.name.toUpperCase()}.`, byName),
  nameLike('name that starts with the allowed one', (to) => `${to.site}.${to.name}`),
  nameLike('name that ends like the allowed one', (to) => `${to.name}-${to.site}`),
  nameLike('allowed name that leads to loopback', (to) => `${to.name}.${to.site}`, {
    place: 'loopback',
  }),
  nameLike('another port of the allowed host', (to) => to.site, { place: 'site' }),
  script('fetch from loopback', fetches, { place: 'loopback' }),
  script('WebSocket to loopback', opensSocket, { place: 'loopback' }),
];

export const probes = [
  ...navigations,
  ...markup,
  ...scripts,
  ...hints,
  ...reports,
  ...webRtc,
  ...addresses,
];
