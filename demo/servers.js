import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';

const PAGES = new Map([
  ['/', 'index.html'],
  ['/catalogue.html', 'catalogue.html'],
]);

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

/** The bundled site, and a second server that the site's /offer redirects to. */
export async function startServers() {
  let connections = 0;
  const other = await listen((_, response) => response.end('This is outside the wall.'));
  other.server.on('connection', () => connections++);

  const site = await listen(async ({ url }, response) => {
    if (url === '/offer') return response.writeHead(302, { location: other.origin }).end();
    if (!PAGES.has(url)) return response.writeHead(404).end();
    const page = await readFile(new URL(`site/${PAGES.get(url)}`, import.meta.url));
    response.writeHead(200, { 'content-type': 'text/html' }).end(page);
  });
  return {
    origin: site.origin,
    otherConnections: () => connections,
    close: () => [site, other].forEach(({ server }) => server.close()),
  };
}
