import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { PreviewHost } from '../../src/preview/host.ts';

/**
 * A workspace, a preview host and a stand-in for the proxy on loopback, all gone when the test ends.
 * `files` maps paths from the workspace to their content, or to `{ link: target }`.
 */
export async function rig(files = {}, options = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'glovebox-preview-')));
  const workspace = join(base, 'work');
  const write = (name, content) => {
    const path = join(workspace, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'object') symlinkSync(content.link, path);
    else writeFileSync(path, content);
  };
  for (const [name, content] of Object.entries({ 'site/index.html': 'home', ...files })) {
    write(name, content);
  }

  const problems = [];
  const onProblem = (problem) => problems.push(problem);
  const host = new PreviewHost({ assetSources: [], onProblem, ...options });
  const proxy = { route: (name) => host.handlerFor(name) };
  const server = createServer((req, res) => {
    const handler = proxy.route(req.headers.host);
    if (handler) handler(req, res);
    else res.writeHead(502).end();
  });
  // Otherwise the idle timeout would end a response that the host had left hanging.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(base, { recursive: true });
  });

  /** Sends `path` exactly as written, and resolves once the headers have come. */
  const start = async (url, path = url.href, { method, headers } = {}) => {
    const { address, port } = server.address();
    const req = request({
      host: address,
      port,
      path,
      method,
      headers: { host: url.host, ...headers },
    });
    const [res] = await once(req.end(), 'response');
    return res;
  };
  const get = async (...request) => {
    const res = await start(...request);
    return { status: res.statusCode, headers: res.headers, body: await text(res) };
  };
  const open = (path = 'site', more = {}) => host.openFile({ workspace, path, ...more });
  return { base, workspace, write, host, proxy, problems, open, start, get };
}
