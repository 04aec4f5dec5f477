import type { Socket } from 'node:net';
import type { Broker } from '../broker/broker.ts';
import type { Retirement } from './agent-requests.ts';

/** Decides when a broker is no longer needed. With no `idleMs`, that is never. */
export class Lifetime {
  readonly #callers = new Set<Socket>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly broker: Broker,
    private readonly idleMs: number | undefined,
    private readonly end: () => void,
  ) {
    broker.onIdle = () => this.#restartTimer();
    this.#restartTimer();
  }

  /** Keeps the broker for as long as this caller stays connected. */
  hold(socket: Socket): void {
    if (this.#callers.has(socket)) return;
    this.#callers.add(socket);
    socket.on('close', () => {
      this.#callers.delete(socket);
      this.#restartTimer();
    });
  }

  retire(): Retirement {
    if (this.idleMs === undefined) return 'foreground';
    if (this.#inUse) return 'in_use';
    this.end();
    return 'retiring';
  }

  get #inUse(): boolean {
    return this.#callers.size > 0 || this.broker.sessionCount > 0;
  }

  #restartTimer(): void {
    clearTimeout(this.#timer);
    if (this.idleMs === undefined) return;
    this.#timer = setTimeout(() => this.retire(), this.idleMs).unref();
  }
}
