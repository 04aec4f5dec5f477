import type { OperatorRequests } from '../../rpc/operator-requests.ts';
import type { WireRefusal } from '../../rpc/wire.ts';
import type { Relayed } from '../api.ts';

const RETRY_MS = 1000;

/** The page's only way to the console's server. */
export class Client {
  constructor(
    private readonly token: string,
    private readonly onLocked: () => void,
  ) {}

  tell<Method extends Relayed>(
    broker: string,
    method: Method,
    params: Omit<OperatorRequests[Method]['params'], 'by'>,
  ): Promise<OperatorRequests[Method]['result']> {
    return this.post(`brokers/${broker}/${method}`, params);
  }

  async post<Result>(path: string, body: object): Promise<Result> {
    return (await this.#fetch(path, { method: 'POST', body: JSON.stringify(body) })).json();
  }

  /** Reads a stream of JSON lines, and opens it again whenever it ends, until the result is called. */
  follow<Line>(path: string, onLine: (line: Line) => void, onLost: () => void): () => void {
    const controller = new AbortController();
    const { signal } = controller;
    void (async () => {
      while (!signal.aborted) {
        await this.#read(path, onLine, signal).catch(() => {});
        if (!signal.aborted) onLost();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    })();
    return () => controller.abort();
  }

  async #read<Line>(path: string, onLine: (line: Line) => void, signal: AbortSignal) {
    const { body } = await this.#fetch(path, { signal });
    const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      const lines = (rest + part.value).split('\n');
      rest = lines.pop()!;
      for (const line of lines) onLine(JSON.parse(line));
    }
  }

  async #fetch(path: string, init: RequestInit): Promise<Response> {
    const headers = { authorization: `Bearer ${encodeURIComponent(this.token)}` };
    const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => {
      throw new Error('The console cannot be reached. Check that it is still running.');
    });
    if (response.ok) return response;
    if (response.status === 401) this.onLocked();
    const { cause, next }: WireRefusal = await response.json();
    throw new Error(`${cause} ${next}`);
  }
}
