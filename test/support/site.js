import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { afterAll, beforeAll, expect } from 'vitest';
import { connect } from './client.js';

/** A loopback server whose routes are HTML strings or handlers. It records what it is asked. */
export async function startSite(host = '127.0.0.1', { name = host, tls } = {}) {
  const routes = new Map();
  const requests = [];
  const server = (tls ? createSecureServer : createServer)(tls ?? {}, async (request, response) => {
    const chunks = await request.toArray().catch(() => []);
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: Buffer.concat(chunks).toString() };
    requests.push(seen);
    const route = routes.get(url.split('?')[0]);
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (typeof route === 'function') return route(seen, response);
    response.statusCode = route === undefined ? 404 : 200;
    response.end(route === undefined ? 'Nothing here' : `<!doctype html>${route}`);
  });
  await new Promise((resolve) => server.listen(0, host, resolve));
  const origin = `${tls ? 'https' : 'http'}://${name}:${server.address().port}`;
  return {
    server,
    origin,
    requests,
    /** Adds a route, and gives its address. */
    page(route, path = `/p${routes.size}`) {
      routes.set(path, route);
      return origin + path;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** The ref of the first control whose `role "name"` is given. */
export function refOf(text, control) {
  const at = text.indexOf(`${control} [`);
  expect(at, `${control} in:\n${text}`).not.toBe(-1);
  return /\[(e\d+)\]/.exec(text.slice(at + control.length))[1];
}

/**
 * For one test file: Glovebox under an MCP client, with two sites allowed, of which `other` is
 * cross-site. `ok` and `refused` make a call, check its outcome, and give its text.
 */
export function useBrowser(flagsFor = () => [], options = {}) {
  const rig = {
    call: (name, args) => rig.glovebox.call(name, args),
    async ok(name, args) {
      const { text, isError } = await rig.call(name, args);
      expect(isError, text).toBe(false);
      return text;
    },
    async refused(code, name, args) {
      const { text, isError } = await rig.call(name, args);
      expect(text).toMatch(new RegExp(`^${code}: `));
      expect(isError).toBe(true);
      return text;
    },
    open: (html) => rig.ok('navigate', { url: rig.site.page(html) }),
    click: (target, more) => rig.ok('click', { target, ...more }),
  };
  beforeAll(async () => {
    [rig.site, rig.other] = await Promise.all([startSite(), startSite('127.0.0.2')]);
    const allowed = [rig.site, rig.other].flatMap(({ origin }) => ['--allow', origin]);
    const browser = process.env.TEST_BROWSER ? ['--browser', process.env.TEST_BROWSER] : [];
    rig.glovebox = await connect([...allowed, ...browser, ...(await flagsFor(rig))], options);
  });
  afterAll(async () => {
    await rig.glovebox?.close();
    rig.site.close();
    rig.other.close();
  });
  return rig;
}
