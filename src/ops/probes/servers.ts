import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** For a site that speaks HTTP/2: Link headers to send early, and whether to hang up afterwards. */
  hints?: string[];
  last?: boolean;
}

export interface Listener {
  port: number;
  close(): Promise<unknown>;
}

export async function listen(server: Server, port: number, address: string): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, address), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Text alone is a page, and nothing is an empty one. */
export function send(response: ServerResponse, reply: Reply | string = ''): void {
  const {
    status = 200,
    headers,
    body = '',
  }: Reply = typeof reply === 'string' ? { body: reply } : reply;
  response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
}

/** Stands outside the wall, and counts the TCP connections and UDP packets that reach it. */
export async function countArrivals(
  address: string,
  port: number,
): Promise<Listener & { count(): number }> {
  let arrivals = 0;
  const server = createServer((socket) => {
    arrivals++;
    socket.destroy();
  });
  const tcp = await listen(server, port, address);
  const udp = createSocket('udp4').on('message', () => arrivals++);
  const close = () => Promise.all([tcp.close(), once(udp.close(), 'close')]);
  try {
    await once(udp.bind(tcp.port, address), 'listening');
  } catch (error) {
    await close();
    throw error;
  }
  return { port: tcp.port, count: () => arrivals, close };
}
