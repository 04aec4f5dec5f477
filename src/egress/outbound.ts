import type { Socket } from 'node:net';
import type { Settings } from '../config/settings.ts';
import { dial } from './dial.ts';
import { EgressFailure } from './failure.ts';
import { Router, type Destination, type RouteOptions } from './route.ts';
import { UpstreamProxy } from './upstream.ts';

export interface OutboundOptions extends RouteOptions {
  settings: RouteOptions['settings'] & Pick<Settings, 'caFile'>;
  /** How long looking a name up and connecting may take together. */
  connectTimeoutMs?: number;
}

/** Opens and owns every connection that leaves. */
export class Outbound {
  readonly #router: Router;
  readonly #upstream?: UpstreamProxy;
  readonly #timeoutMs: number;
  readonly #opening = new Set<AbortController>();
  readonly #sockets = new Set<Socket>();

  constructor(options: OutboundOptions) {
    const { upstreamProxy, caFile } = options.settings;
    this.#router = new Router(options);
    this.#upstream = upstreamProxy ? new UpstreamProxy(upstreamProxy, caFile) : undefined;
    this.#timeoutMs = options.connectTimeoutMs ?? 15_000;
  }

  /**
   * The upstream proxy that takes a host's plain requests, since many refuse a tunnel to port 80.
   * A host with an overridden address needs the tunnel, or that proxy would look it up again.
   */
  relayFor(host: string): UpstreamProxy | undefined {
    const relayed = this.#router.isProxied(host) && !this.#router.isOverridden(host);
    return relayed ? this.#upstream : undefined;
  }

  /** A byte stream to the destination; or to `relay`, once the destination has passed. */
  async open(destination: Destination, relay?: UpstreamProxy): Promise<Socket> {
    const deadline = new AbortController();
    const { signal } = deadline;
    const timer = setTimeout(() => deadline.abort(new EgressFailure('timed out')), this.#timeoutMs);
    this.#opening.add(deadline);
    try {
      // A lookup cannot be cancelled, only left behind.
      const addresses = await new Promise<string[]>((resolve, reject) => {
        signal.addEventListener('abort', reject);
        this.#router.addresses(destination).then(resolve, reject);
      });
      const socket = await (relay?.connect(signal) ?? this.#reach(destination, addresses, signal));
      this.#own(socket);
      if (signal.aborted) socket.destroy();
      signal.throwIfAborted();
      return socket;
    } catch (error) {
      throw signal.aborted && !(error instanceof EgressFailure) ? signal.reason : error;
    } finally {
      clearTimeout(timer);
      this.#opening.delete(deadline);
    }
  }

  close(): void {
    for (const deadline of this.#opening) deadline.abort(new EgressFailure('the session ended'));
    for (const socket of this.#sockets) socket.destroy();
  }

  #reach({ host, port }: Destination, addresses: string[], signal: AbortSignal): Promise<Socket> {
    return this.#upstream && this.#router.isProxied(host)
      ? this.#upstream.tunnel(addresses[0]!, port, signal)
      : dial(addresses, port, signal);
  }

  #own(socket: Socket): void {
    this.#sockets.add(socket);
    socket.on('error', () => socket.destroy());
    socket.once('close', () => this.#sockets.delete(socket));
  }
}
