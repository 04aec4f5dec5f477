import type { Hatch } from '../jail/hatch.ts';
import type { Cdp } from './pipe.ts';
import type { PausedRequest } from './request-gate.ts';

/** A download that the browser has begun. */
export interface Transfer {
  url: string;
  /** The page's choice. */
  name: string;
  frameId: string;
  /**
   * Its bytes, once it is complete. `onGrowth` is told the size reached or announced, and throws
   * to stop the transfer.
   */
  receive(onGrowth: (size: number) => void): AsyncIterable<Buffer>;
  /** Stops it if it is under way, and removes the browser's copy. Always call this. */
  end(): Promise<void>;
}

/** The browser gave up: the connection broke, or there was no room left. */
export class BrokenTransfer extends Error {}

/** Chromium reports progress twice a second, in which a fast server sends hundreds of megabytes. */
const MEASURE_MS = 10;

/** The downloads of one browser, in all its contexts. */
export class Transfers {
  /** The last request of a link with `download`, until its answer begins. */
  expected?: { since: number; begun: Promise<void>; begin(): void };
  readonly #contexts: (string | undefined)[] = [];
  readonly #underWay = new Map<string, (size: number, state: string) => void>();

  constructor(
    private readonly root: Cdp,
    private readonly hatch: Hatch,
    exited: Promise<unknown>,
    onBegin: (transfer: Transfer) => void,
  ) {
    root.on('Browser.downloadWillBegin', ({ guid, url, suggestedFilename: name, frameId }) => {
      // The id becomes part of a path.
      if (!/^[\da-f-]{36}$/i.test(guid) || this.#underWay.has(guid)) return;
      const receive = (onGrowth: (size: number) => void) =>
        this.#receive(guid, this.#completion(guid, onGrowth));
      onBegin({ url, name, frameId, receive, end: () => this.#end(guid) });
      this.expected?.begin();
      this.expected = undefined;
    });
    root.on('Browser.downloadProgress', ({ guid, receivedBytes, totalBytes, state }) =>
      this.#underWay.get(guid)?.(Math.max(receivedBytes, totalBytes), state),
    );
    void exited.then(() => this.#underWay.forEach((report) => report(0, 'canceled')));
  }

  /** Each is written under its id, so the page's name for it never reaches a file system. */
  allowIn(browserContextId?: string): Promise<unknown> {
    this.#contexts.push(browserContextId);
    return this.root.send('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      downloadPath: this.hatch.downloads,
      eventsEnabled: true,
      browserContextId,
    });
  }

  /** A link with `download` shows in none of its page's events, but only at the request gate. */
  expect<Verdict>({ isDocument, networkId }: PausedRequest, verdict: Verdict): Verdict {
    if (!isDocument || networkId) return verdict;
    // A redirect that is refused ends the wait.
    if (verdict !== true) this.expected?.begin();
    let begin = () => {};
    const begun = new Promise<void>((resolve) => (begin = resolve));
    const earlier = this.expected;
    void begun.then(earlier?.begin);
    this.expected = verdict === true ? { since: performance.now(), begun, begin } : undefined;
    return verdict;
  }

  async *#receive(guid: string, completion: Promise<void>): AsyncIterable<Buffer> {
    await completion;
    yield* this.hatch.read(guid);
  }

  #completion(guid: string, onGrowth: (size: number) => void): Promise<void> {
    const { written } = this.hatch;
    const measure = (size: number) => this.#underWay.get(guid)?.(size, 'inProgress');
    const timer = written && setInterval(() => void written(guid).then(measure), MEASURE_MS);
    const completion = new Promise<void>((resolve, reject) =>
      this.#underWay.set(guid, (size, state) => {
        try {
          onGrowth(size);
          if (state === 'canceled') throw new BrokenTransfer();
          if (state === 'completed') resolve();
        } catch (error) {
          reject(error);
        }
      }),
    ).finally(() => {
      clearInterval(timer);
      this.#underWay.delete(guid);
    });
    completion.catch(() => {});
    return completion;
  }

  async #end(guid: string): Promise<void> {
    this.#underWay.get(guid)?.(0, 'canceled');
    // The event does not say which context a download is in.
    await Promise.allSettled(
      this.#contexts.map((browserContextId) =>
        this.root.send('Browser.cancelDownload', { guid, browserContextId }),
      ),
    );
    await this.hatch.discard(guid);
  }
}
