import { Browser } from '../browser/browser.ts';
import type { Operation } from '../browser/operation.ts';
import { ProtocolError } from '../browser/pipe.ts';
import type { Settings } from '../config/settings.ts';
import { Secrets } from '../guards/redact.ts';
import { launchBrowser, type BrowserProcess } from '../jail/launch.ts';
import { resolveRegion } from '../jail/region.ts';
import { Refusal } from '../model/refusal.ts';
import type { Policy } from '../policy/policy.ts';
import { Desk } from './desk.ts';
import { Journal } from './journal.ts';
import type { LaunchQueue } from './launch-queue.ts';
import { Wall } from './wall.ts';

/** One jailed browser with its own profile, proxy and tabs, from launch to the end. */
export class Session {
  readonly journal = new Journal();
  readonly secrets = new Secrets();
  readonly wall: Wall;
  /** Resolves once there is a tab to work in. */
  readonly ready: Promise<Desk>;
  /** Why the session is over. */
  ended?: Refusal;
  #process?: Promise<BrowserProcess>;
  #turn: Promise<unknown> = Promise.resolve();
  readonly #calls = new Set<Operation>();
  #active?: Operation;

  constructor(
    readonly settings: Settings,
    policy: Policy,
    launches: LaunchQueue,
  ) {
    this.wall = new Wall(settings, policy, this.journal);
    this.ready = launches.run(() => this.#start());
    this.ready.catch((error: unknown) => this.close(error instanceof Refusal ? error : undefined));
  }

  /** Calls take turns, since each reads and acts on the same tabs. */
  async inTurn<T>(op: Operation, work: (desk: Desk) => Promise<T>): Promise<T> {
    const earlier = this.#turn;
    let done = () => {};
    this.#turn = Promise.all([earlier, new Promise<void>((resolve) => (done = resolve))]).then(
      () => {},
    );
    this.#calls.add(op);
    try {
      const [desk] = await op.race(Promise.all([this.ready, earlier]));
      this.#active = op;
      return await work(desk);
    } catch (error) {
      // The pipe closes a moment before the process says why.
      if (error instanceof ProtocolError) await op.sleep(100);
      throw error;
    } finally {
      if (this.#active === op) this.#active = undefined;
      this.#calls.delete(op);
      done();
    }
  }

  async close(
    reason = new Refusal(
      'cancelled',
      'The session was closed.',
      'The next call starts a clean one.',
    ),
  ): Promise<void> {
    this.ended ??= reason;
    for (const op of this.#calls) op.fail(this.ended);
    this.wall.close();
    await this.#process?.then(
      (process) => process.close(),
      () => {},
    );
  }

  async #start(): Promise<Desk> {
    if (this.ended) throw this.ended;
    const process = await (this.#process = launchBrowser(this.settings));
    void process.exited.then((reason) => this.close(reason));
    const desk: Desk = new Desk(
      this,
      (refusal) => this.#active?.fail(refusal),
      (host) =>
        new Browser(
          process,
          resolveRegion(this.settings).locale,
          this.wall.rules(() => desk.browser, process.credential),
          host,
        ),
    );
    try {
      // No page exists until the request gate is up.
      await Promise.all([
        this.wall.serve(process),
        desk.browser.ready.then(() => desk.open(false)),
      ]);
    } catch (error) {
      const timer = setTimeout(() => void process.close(), 2000);
      const reason = await process.exited;
      clearTimeout(timer);
      throw error instanceof Refusal ? error : reason;
    }
    return desk;
  }
}
