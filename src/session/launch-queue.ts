import { availableParallelism } from 'node:os';

/** Lets a few browsers start at a time: started all together, each would wait for every other. */
export class LaunchQueue {
  #free = availableParallelism();
  readonly #waiting: (() => void)[] = [];

  async run<T>(launch: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await launch();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}
