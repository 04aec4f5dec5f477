import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { getMimeType } from 'hono/utils/mime';
import { Refusal, type RefusalCode } from '../model/refusal.ts';
import { toWire } from '../rpc/wire.ts';
import { claimPort } from '../store/own-ports.ts';
import { errorCode } from '../store/private-file.ts';
import { Access, ownOriginOnly } from './access.ts';
import { createApi } from './api.ts';

const STATUSES: Partial<Record<RefusalCode, 400 | 401 | 403 | 404 | 413>> = {
  invalid_input: 400,
  denied: 401,
  blocked_host: 403,
  not_found: 404,
  limit: 413,
};

interface Options {
  /** 0 takes a free one. */
  port: number;
  user: string;
  /** The text of the page's files, by name. */
  files: Record<string, string>;
}

/** Serves the console on loopback. The token in `url` is in its fragment, which no request carries. */
export async function serveConsole(options: Options): Promise<{ url: string; close(): void }> {
  const access = new Access(options.user);
  const api = createApi(access);
  const server = createServer();
  const port = await listen(server, options.port);
  let release: () => void;
  try {
    release = claimPort(port);
  } catch (error) {
    server.close();
    throw error;
  }

  const app = new Hono().use(headers(), ownOriginOnly(port)).route('/api', api);
  for (const [name, text] of Object.entries(options.files)) {
    const type = { 'content-type': getMimeType(name) ?? 'text/plain' };
    app.get(name === 'index.html' ? '/' : `/${name}`, (c) => c.body(text, 200, type));
  }
  app.onError((error, c) => {
    const refusal = toWire(error);
    return c.json(refusal, STATUSES[refusal.code] ?? 503);
  });
  server.on('request', getRequestListener(app.fetch));

  return {
    url: `http://127.0.0.1:${port}/#token=${access.token}`,
    close() {
      server.close().closeAllConnections();
      release();
    },
  };
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    throw new Refusal(
      'unavailable',
      `The console cannot listen on port ${port} (${errorCode(error)}).`,
      'Name another with --port, or leave that out for a free one.',
    );
  }
}

function headers() {
  const [none, self] = [["'none'"], ["'self'"]];
  return secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: none,
      scriptSrc: self,
      styleSrc: self,
      connectSrc: self,
      imgSrc: [...self, 'data:'],
      baseUri: none,
      formAction: none,
      frameAncestors: none,
      requireTrustedTypesFor: ["'script'"],
    },
    xFrameOptions: 'DENY',
    strictTransportSecurity: false,
  });
}
