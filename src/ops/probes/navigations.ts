import {
  ALONE,
  CLICK,
  header,
  html,
  quote,
  redirect,
  script,
  type Probe,
  type Target,
} from './probe.ts';

export const navigations: Probe[] = [
  ...[301, 302, 303, 307, 308].map((status) => ({
    name: `redirect ${status}`,
    ...ALONE,
    make: (to: Target) => redirect(to.url, status),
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
    posts: true,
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
