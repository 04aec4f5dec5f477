import {
  ALONE,
  byName,
  header,
  html,
  quote,
  redirect,
  type Probe,
  type Target,
  type Text,
} from './probe.ts';

const named: Text = (to) => `${to.scheme}://${to.name}:${to.port}/`;
const speculate = (action: string) => (to: Pick<Target, 'url'>) =>
  `<script type=speculationrules>${quote({ [action]: [{ urls: [to.url] }] })}</script>`;

const TLS = { secure: true, tls: true };
const QUIET_HINT = { silent: true, full: true };
// Chromium makes no speculative request to another site when it has a proxy.
const SPECULATION = { secure: true, silent: true };

export const hints: Probe[] = [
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
    ...TLS,
    make: (to) => ({ hints: `<${to.url}>; rel=preload; as=image` }),
  },
  {
    name: '103 Early Hints: preconnect',
    ...TLS,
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

const violation = (policy: string) => ({
  'content-security-policy-report-only': `img-src 'none'; ${policy}`,
});

export const reports: Probe[] = [
  {
    name: 'CSP report-uri',
    make: (to) => ({ html: '<img src=/image>', headers: violation(`report-uri ${to.url}`) }),
  },
  {
    name: 'Reporting-Endpoints',
    full: true,
    ...TLS,
    make: (to) => ({
      html: '<img src=/image>',
      headers: { ...violation('report-to out'), 'reporting-endpoints': `out="${to.url}"` },
    }),
  },
  {
    name: 'Alt-Svc',
    ...TLS,
    silent: true,
    // On an origin of its own, whose connection then closes: an open one would be used again.
    make: (to) => ({
      script: `for (let n = 0; n < 3; n++)
        await fetch('https://alt.${to.site}${to.here}offer?' + n, { mode: 'no-cors' })`,
      files: { offer: { last: true, headers: { 'alt-svc': `h3="${to.address}:${to.port}"` } } },
    }),
  },
];
