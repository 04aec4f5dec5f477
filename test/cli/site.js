import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const pages = {
  '/': '<title>Home</title><h1>Front page</h1><a href="/form">Order</a>',
  '/form': `<title>Form</title><form action="/echo">
    <label>Name <input name="name"></label><label>a=b <input name="sum"></label>
    <button>Send</button></form>`,
  '/escapes': '<title>a\u001b]0;owned\u0007</title><p>before\u001b[2J\u009b31m after</p>',
};

/** A small site on loopback. `/hang` never answers, and `hanging` counts who waits for it. */
export async function startSite(host = '127.0.0.1', port = 0) {
  const site = { hanging: 0, requests: [] };
  const own = new Map(Object.entries(pages));
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, site.origin);
    if (url.pathname === '/hang') {
      site.hanging++;
      response.on('close', () => site.hanging--);
      return;
    }
    const body = await text(request).catch(() => '');
    site.requests.push({ method: request.method, url: request.url, body });
    response.setHeader('content-type', 'text/html; charset=utf-8');
    const got = [...url.searchParams.values()].join(' and ');
    response.end(own.get(url.pathname) ?? `<title>Echo</title><p>Got ${got}</p>`);
  });
  await once(server.listen(port, host), 'listening');
  site.origin = `http://${host}:${server.address().port}`;
  site.allow = ['--allow', site.origin];
  site.page = (html, path = `/p${own.size}`) => own.set(path, html) && site.origin + path;
  site.close = () => server.close().closeAllConnections();
  return site;
}
