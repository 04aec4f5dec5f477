import type { PersonInput } from '../../model/operator.ts';

const BATCH = 100;

/** Sends input in order, one request at a time. Moves and scrolls that have to wait are merged. */
export class InputQueue {
  readonly #waiting: PersonInput[] = [];
  #sending?: Promise<void>;

  constructor(
    private readonly send: (inputs: PersonInput[]) => Promise<void>,
    private readonly onProblem: (text: string) => void,
  ) {}

  add(input: PersonInput): void {
    const last = this.#waiting.at(-1);
    if (isMove(input) && isMove(last)) this.#waiting.pop();
    if (input.type === 'wheel' && last?.type === 'wheel') {
      last.deltaX += input.deltaX;
      last.deltaY += input.deltaY;
    } else {
      this.#waiting.push(input);
    }
    this.#sending ??= this.#drain();
  }

  /** Resolves once all input so far has been sent. */
  async sent(): Promise<void> {
    await this.#sending;
  }

  async #drain(): Promise<void> {
    try {
      while (this.#waiting.length > 0) await this.send(this.#waiting.splice(0, BATCH));
    } catch (error) {
      // The rest of a password must not be typed after a click that was lost.
      this.#waiting.length = 0;
      this.onProblem((error as Error).message);
    }
    this.#sending = undefined;
  }
}

function isMove(input?: PersonInput): boolean {
  return input?.type === 'mouse' && input.action === 'move';
}
