import { Operation } from '../browser/operation.ts';
import type { Settings } from '../config/settings.ts';
import type { Caller } from '../model/caller.ts';
import { Refusal } from '../model/refusal.ts';
import type { ToolResult } from '../model/result.ts';
import { tools } from '../tools/table.ts';
import { asRefusal, pass } from './gate.ts';
import { failure, render } from './render.ts';
import { Sessions } from './sessions.ts';

// MCP clients give up on a call after 45 seconds or more.
const CALL_MS = 35_000;
const SESSION_NAME = /^[^\p{C}]{1,100}$/u;

/** Owns the browsers. Every call from every door comes through here. */
export class Broker {
  /** Called when the last session has ended. */
  onIdle?: () => void;
  readonly #sessions: Sessions;

  constructor(settings: Settings) {
    this.#sessions = new Sessions(settings, () => this.onIdle?.());
  }

  get sessionCount(): number {
    return this.#sessions.count;
  }

  /** Never rejects: a failure is a result with a code. */
  async call(
    caller: Caller,
    name: string,
    given: unknown,
    signal?: AbortSignal,
  ): Promise<ToolResult> {
    const op = new Operation(performance.now() + CALL_MS);
    const cancel = () =>
      op.fail(
        new Refusal(
          'cancelled',
          'The call was cancelled.',
          'Take a snapshot to see how far it got.',
        ),
      );
    const expire = () =>
      op.fail(
        new Refusal(
          'timeout',
          `The call took over ${CALL_MS / 1000} seconds.`,
          'Take a snapshot to see how far it got.',
        ),
      );
    const deadline = setTimeout(expire, CALL_MS);
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    try {
      const tool = tools.find((candidate) => candidate.name === name);
      if (!tool)
        throw new Refusal(
          'invalid_input',
          'There is no such tool, and none runs script.',
          'Use one from the list of tools.',
        );
      const { session, args } = splitArguments(given);
      const job = tool.run(args);
      if (job) return await pass(op, this.#sessions.use(caller.id, session), { tool, caller, job });
      const wasOpen = await this.#sessions.end(caller.id, session);
      return render({
        notices: [{ note: wasOpen ? 'The session is closed.' : 'No session was open.' }],
      });
    } catch (error) {
      return failure(asRefusal(error));
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', cancel);
      // Whatever the call left waiting ends with it.
      cancel();
    }
  }

  /** Starts a browser now, for the first session to take. */
  warm(): void {
    this.#sessions.warm();
  }

  /** Ends a caller's sessions. */
  release(callerId: string): Promise<void> {
    return this.#sessions.endAll(callerId);
  }

  close(): Promise<void> {
    return this.#sessions.close();
  }
}

function splitArguments(given: unknown): { session: string; args: Record<string, unknown> } {
  if (typeof (given ?? {}) !== 'object' || Array.isArray(given)) {
    throw new Refusal('invalid_input', 'The arguments must be an object.', 'Pass them by name.');
  }
  const { session: named, ...args } = (given ?? {}) as Record<string, unknown>;
  const session = named === '' ? 'default' : (named ?? 'default');
  if (typeof session === 'string' && SESSION_NAME.test(session)) return { session, args };
  throw new Refusal(
    'invalid_input',
    "A session's name is text of up to 100 characters.",
    'Give another, or leave it out.',
  );
}
