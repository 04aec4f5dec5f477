import type { Settings } from '../config/settings.ts';
import { Refusal } from '../model/refusal.ts';
import { compilePolicy, type Policy } from '../policy/policy.ts';
import { LaunchQueue } from '../session/launch-queue.ts';
import { Session } from '../session/session.ts';

const IDLE_MS = 30 * 60_000;
const MAX_SESSIONS = 64;

interface Entry {
  callerId: string;
  session: Session;
  idle: NodeJS.Timeout;
}

/** Who owns which session. A name means something only together with its caller. */
export class Sessions {
  readonly #policy: Policy;
  readonly #launches = new LaunchQueue();
  readonly #entries = new Map<string, Entry>();
  readonly #closing = new Set<Promise<void>>();
  #spare?: Session;
  #closed = false;

  constructor(
    private readonly settings: Settings,
    private readonly onIdle: () => void,
  ) {
    this.#policy = compilePolicy(settings);
  }

  /** A session that has never opened a page holds nothing, so it keeps no broker alive. */
  get count(): number {
    return this.#open.filter(({ wall }) => wall.hasAdmitted).length;
  }

  get #open(): Session[] {
    return [...this.#entries.values()].flatMap(({ session }) => (session.ended ? [] : session));
  }

  warm(): void {
    if (!this.#closed) this.#spare ??= this.#start();
  }

  /** The caller's session of that name, started if there is none. */
  use(callerId: string, name: string): Session {
    const key = keyOf(callerId, name);
    const known = this.#entries.get(key);
    if (known && !known.session.ended) {
      known.idle.refresh();
      return known.session;
    }
    if (this.#closed)
      throw new Refusal('unavailable', 'Glovebox is shutting down.', 'Try again once it is back.');
    if (this.#open.length >= MAX_SESSIONS)
      throw new Refusal(
        'limit',
        `There are ${MAX_SESSIONS} sessions already.`,
        'Close one with browser_close.',
      );

    const session = this.#spare && !this.#spare.ended ? this.#spare : this.#start();
    this.#spare = undefined;
    const lost = known?.session.ended;
    if (lost && lost.code !== 'unavailable') {
      session.journal.add({
        note: `${lost.message} This is a new session, without the old one's tabs or cookies.`,
      });
    }
    clearTimeout(known?.idle);
    const rest = () =>
      this.#finish(
        session,
        new Refusal(
          'timeout',
          `The session ended after ${IDLE_MS / 60_000} idle minutes.`,
          'Call again.',
        ),
      );
    this.#entries.set(key, {
      callerId,
      session,
      idle: setTimeout(() => void rest(), IDLE_MS).unref(),
    });
    return session;
  }

  /** Whether there was such a session. */
  async end(callerId: string, name: string): Promise<boolean> {
    const key = keyOf(callerId, name);
    const isOpen = this.#entries.has(key);
    await this.#remove(([other]) => other === key);
    return isOpen;
  }

  endAll(callerId: string): Promise<void> {
    return this.#remove(([, entry]) => entry.callerId === callerId);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#spare?.close(), this.#remove(() => true), ...this.#closing]);
  }

  #start(): Session {
    return new Session(this.settings, this.#policy, this.#launches);
  }

  async #remove(test: (entry: [string, Entry]) => boolean): Promise<void> {
    const ending = [...this.#entries].filter(test).map(([key, { session, idle }]) => {
      clearTimeout(idle);
      this.#entries.delete(key);
      return this.#finish(session);
    });
    await Promise.all(ending);
  }

  async #finish(session: Session, reason?: Refusal): Promise<void> {
    const closing = session.close(reason);
    this.#closing.add(closing);
    await closing;
    this.#closing.delete(closing);
    if (this.count === 0) this.onIdle();
  }
}

function keyOf(callerId: string, name: string): string {
  return JSON.stringify([callerId, name]);
}
