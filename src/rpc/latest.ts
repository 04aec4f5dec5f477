import { EventEmitter, once } from 'node:events';

/** Keeps only the newest value, so a slow reader skips ahead and nothing piles up. */
export class Latest<Value> {
  readonly #events = new EventEmitter();
  #value?: Value;

  put(value: Value): void {
    this.#value = value;
    this.#events.emit('put');
  }

  /** Waits for a value that has not been taken yet. Rejects when `signal` aborts. */
  async take(signal: AbortSignal): Promise<Value> {
    while (this.#value === undefined) await once(this.#events, 'put', { signal });
    const value = this.#value;
    this.#value = undefined;
    return value;
  }
}
