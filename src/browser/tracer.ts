import { gone, type Cdp } from './pipe.ts';
import { readTrace, traceConfig, type TraceEvent } from './trace-format.ts';

const CONFIG = traceConfig(['devtools.timeline', 'disabled-by-default-blink.feature_usage']);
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

/** Chromium's timeline, the one way to learn of a page's timers without running script in it. */
export class Tracer {
  /** A browser has one trace at a time, so starts and stops take turns. */
  #turn: Promise<unknown> = Promise.resolve();
  #running = false;

  constructor(private readonly root: Cdp) {}

  start(): Promise<unknown> {
    return this.#next(async () => {
      if (this.#running) return;
      await this.root.send('Tracing.start', {
        perfettoConfig: CONFIG,
        transferMode: 'ReturnAsStream',
        streamFormat: 'proto',
      });
      this.#running = true;
    });
  }

  /** The events since the start, or undefined if there is no trace to read. */
  stop(): Promise<TraceEvent[] | undefined> {
    return this.#next(async () => {
      if (!this.#running) return undefined;
      this.#running = false;
      const complete = new Promise<string | undefined>((resolve) => {
        const off = this.root.on('Tracing.tracingComplete', ({ stream }) => {
          off();
          resolve(stream);
        });
      });
      await this.root.send('Tracing.end');
      const handle = await complete;
      return handle ? readTrace(await this.#read(handle), WANTED) : undefined;
    });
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
    const result = this.#turn.then(step).catch(gone);
    this.#turn = result.catch(() => {});
    return result;
  }
}
