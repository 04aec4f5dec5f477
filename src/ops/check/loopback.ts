import { createServer, type IncomingMessage } from 'node:http';
import { countArrivals, listen, send, type Listener, type Reply } from '../probes/servers.ts';

/** The one loopback address that every system has. */
export const LOOPBACK = '127.0.0.1';
const TRIES = 20;

type Route = (url: URL, request: IncomingMessage) => Reply | string | undefined;

/** The check's own servers, which are all that it ever connects to. */
export class Loopback {
  /** The paths that the probe site was asked for. */
  readonly visited = new Set<string>();
  /** The hosts that the stand-in for the internet was asked for. */
  readonly reached = new Set<string>();
  readonly #routes: Route[] = [];
  readonly #listeners: Listener[] = [];

  /** No target gets a port that the operator has granted, since it could rightly be reached. */
  constructor(private readonly grantedPorts: readonly number[]) {}

  /** Starts the probe site, and gives its origin. */
  site(): Promise<string> {
    return this.#start(
      createServer((request, response) => {
        const url = URL.parse(request.url ?? '', `http://${LOOPBACK}`);
        if (!url) return void response.destroy();
        this.visited.add(url.pathname);
        send(response, this.#routes.map((route) => route(url, request)).find(Boolean));
      }),
    );
  }

  serve(route: Route): void {
    this.#routes.push(route);
  }

  /** Starts an upstream proxy that forwards nothing, and gives its address. */
  deadEnd(): Promise<string> {
    const hear = ({ headers, socket }: IncomingMessage) => {
      this.reached.add(headers.host?.replace(/:\d+$/, '') ?? '');
      socket.destroy();
    };
    return this.#start(createServer(hear).on('connect', hear));
  }

  /** Starts a server that no rule grants. */
  async target(tries = TRIES): ReturnType<typeof countArrivals> {
    try {
      const target = await countArrivals(LOOPBACK, 0);
      this.#listeners.push(target);
      return this.grantedPorts.includes(target.port) ? this.target() : target;
    } catch (error) {
      // A port that is free for TCP may be taken for UDP.
      if (tries === 0 || (error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
      return this.target(tries - 1);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#listeners.splice(0).map((listener) => listener.close()));
  }

  async #start(server: Parameters<typeof listen>[0]): Promise<string> {
    const listener = await listen(server, 0, LOOPBACK);
    this.#listeners.push(listener);
    return `http://${LOOPBACK}:${listener.port}`;
  }
}
