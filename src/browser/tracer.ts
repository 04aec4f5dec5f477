import { gone, type Cdp } from './pipe.ts';
import { readTrace, traceConfig, type TraceEvent } from './trace-format.ts';

const CATEGORIES = ['devtools.timeline', 'disabled-by-default-blink.feature_usage'];
const WANTED = new Set([
  'TimerInstall',
  'TimerRemove',
  'TimerFire',
  'RequestAnimationFrame',
  'CancelAnimationFrame',
  'FireAnimationFrame',
  'EventDispatch',
  'SchedulePostMessage',
  'HandlePostMessage',
  'FeatureFirstUsed',
]);

export interface Trace {
  events: TraceEvent[];
  /** Renderers that started during the trace, and so are missing from it. */
  newcomers: number[];
}

/**
 * Chromium's timeline, the one way to learn of a page's timers without running script in it.
 * A trace names its processes: one that joins by itself can hold the trace's end for five seconds.
 */
export class Tracer {
  /** A browser has one trace at a time, so starts and stops take turns. */
  #turn: Promise<unknown> = Promise.resolve();
  #stepSince = Infinity;
  #renderers?: number[];
  #running = false;

  constructor(private readonly root: Cdp) {}

  /** How long Chromium has kept the present step waiting. */
  get stalledMs(): number {
    return Math.max(0, performance.now() - this.#stepSince);
  }

  /** The set of renderers may have changed. */
  forgetRenderers(): void {
    if (!this.#running) this.#renderers = undefined;
  }

  /** Whether a trace is now running, of all renderers or `only` those. */
  async start(only?: readonly number[]): Promise<boolean> {
    await this.#next(async () => {
      if (this.#running) return;
      this.#renderers ??= await this.#listRenderers();
      const perfettoConfig = traceConfig(CATEGORIES, only ?? this.#renderers);
      this.#running = true;
      await this.root
        .send('Tracing.start', {
          perfettoConfig,
          transferMode: 'ReturnAsStream',
          streamFormat: 'proto',
        })
        .catch((error: unknown) => {
          this.#running = false;
          throw error;
        });
    });
    return this.#running;
  }

  /** Undefined if there is no trace to read. */
  stop(): Promise<Trace | undefined> {
    return this.#next(async () => {
      if (!this.#running) return undefined;
      const known = this.#renderers!;
      this.#running = false;
      const complete = new Promise<string | undefined>((resolve) => {
        const off = this.root.on('Tracing.tracingComplete', ({ stream }) => {
          off();
          resolve(stream);
        });
      });
      const [, renderers] = await Promise.all([
        this.root.send('Tracing.end'),
        this.#listRenderers(),
      ]);
      this.#renderers = renderers;
      const handle = await complete;
      const newcomers = renderers.filter((id) => !known.includes(id));
      return handle
        ? { events: readTrace(await this.#read(handle), WANTED), newcomers }
        : undefined;
    });
  }

  async #listRenderers(): Promise<number[]> {
    const { processInfo } = await this.root.send('SystemInfo.getProcessInfo');
    return processInfo.flatMap(({ type, id }) => (type === 'renderer' ? id : []));
  }

  async #read(handle: string): Promise<Buffer> {
    const parts: Buffer[] = [];
    const read = () => this.root.send('IO.read', { handle });
    // The end shows only on the read after the last byte, so two are sent together.
    for (let eof = false; !eof;) {
      for (const reply of await Promise.all([read(), read()])) {
        parts.push(Buffer.from(reply.data, reply.base64Encoded ? 'base64' : 'utf8'));
        eof ||= reply.eof;
      }
    }
    this.root.post('IO.close', { handle });
    return Buffer.concat(parts);
  }

  #next<T>(step: () => Promise<T>): Promise<T | undefined> {
    const result = this.#turn
      .then(() => {
        this.#stepSince = performance.now();
        return step();
      })
      .catch(gone)
      .finally(() => (this.#stepSince = Infinity));
    this.#turn = result.catch(() => {});
    return result;
  }
}
