import { html, redirect, type Probe } from './probe.ts';

export const markup: Probe[] = [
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
