import type { Tab } from './tab.ts';

// These change how a thing is painted, never what a snapshot shows.
const PAINT_ONLY =
  /color|^background|shadow|^outline|^border|filter$|^fill|^stroke|^text-decoration/;
const MAX_DURATION_MS = 1000;
/** An animation reports its timing when it starts, a frame or two after it is made. */
const START_MS = 50;
const END_EVENT_MS = 20;

/** The CSS transitions and animations that begin in a tab while it is watched. */
export class Animations {
  readonly #unstarted = new Map<string, number>();
  readonly #stop: (() => void)[] = [];
  #endsAt = 0;
  #paintEndsAt = 0;

  constructor(tab: Tab, wake: () => void) {
    const began = performance.now();
    for (const { cdp } of tab.frames) {
      cdp.post('Animation.enable');
      // Only the first second counts, or a page that always starts another would never be done.
      const isFresh = () => performance.now() < Math.max(began, tab.lastInputAt) + MAX_DURATION_MS;
      this.#stop.push(
        () => cdp.post('Animation.disable'),
        cdp.on(
          'Animation.animationCreated',
          ({ id }) => isFresh() && this.#unstarted.set(id, performance.now()),
        ),
        cdp.on('Animation.animationCanceled', ({ id }) => this.#unstarted.delete(id)),
        cdp.on(
          'Animation.animationStarted',
          ({ animation: { id, type, name, source, currentTime } }) => {
            if (!this.#unstarted.delete(id)) return;
            // An endless animation has no count of iterations.
            const left =
              (source?.delay ?? 0) +
              (source?.duration ?? 0) * (source?.iterations ?? Infinity) -
              (currentTime ?? 0);
            const endsAt = left <= MAX_DURATION_MS ? performance.now() + left + END_EVENT_MS : 0;
            if (type === 'CSSTransition' && PAINT_ONLY.test(name))
              this.#paintEndsAt = Math.max(this.#paintEndsAt, endsAt);
            else this.#endsAt = Math.max(this.#endsAt, endsAt);
            wake();
          },
        ),
      );
    }
  }

  /** When those that may change the snapshot will have ended. */
  get endsAt(): number {
    return Math.max(
      this.#endsAt,
      ...[...this.#unstarted.values()].slice(-1).map((at) => at + START_MS),
    );
  }

  /** The page may act on the end of one of the others. */
  get paintEndsAt(): number {
    return this.#paintEndsAt;
  }

  close(): void {
    for (const stop of this.#stop) stop();
  }
}
