import http, { type ClientRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { EgressFailure } from './failure.ts';
import { endToEndHeaders, lengthHeader, maxHeaderSize } from './headers.ts';
import type { Outbound } from './outbound.ts';
import type { Destination } from './route.ts';
import { splice } from './splice.ts';
import type { Target } from './target.ts';
import { credentialsRefused } from './upstream.ts';

interface PoolOptions extends http.RequestOptions {
  poolKey: string;
}

/** Idle connections, each kept under the endpoint and grant that it was checked for. */
class Pool extends http.Agent {
  override getName(options: PoolOptions): string {
    return options.poolKey;
  }

  override createConnection(
    options: PoolOptions,
    done?: (error: Error | null, to: Duplex) => void,
  ) {
    return options.createConnection!(options, done!);
  }
}

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  target: Target;
  destination: Destination;
  /** Whether the request asks to become a WebSocket. */
  upgrade: boolean;
  /** Called at most once, and only while the browser has had no byte of an answer. */
  fail(error: unknown): void;
}

const safeMethods = new Set(['GET', 'HEAD', 'OPTIONS']);
const upgradeHeaders = ['Connection', 'Upgrade', 'Upgrade', 'websocket'];

/** Carries plain HTTP requests to their servers, and the answers back. */
export class Forwarder {
  readonly #pool = new Pool({ keepAlive: true, timeout: 30_000, maxFreeSockets: 16 });

  constructor(private readonly outbound: Outbound) {}

  /**
   * A server may close an idle connection just as it is reused, and then nobody knows whether the
   * request was acted on. So only a request that is safe to send again goes over a pooled one.
   */
  forward(exchange: Exchange): void {
    const { method = '', headers } = exchange.request;
    const bodiless = !headers['transfer-encoding'] && !Number(headers['content-length']);
    this.#send(exchange, safeMethods.has(method) && bodiless && !exchange.upgrade, bodiless);
  }

  #send(exchange: Exchange, pooled: boolean, bodiless: boolean): void {
    const { request, response } = exchange;
    const outgoing = this.#open(exchange, pooled);
    let answered = false;
    outgoing.on('error', (error) => {
      if (answered || response.destroyed) return;
      answered = true;
      if (outgoing.reusedSocket) this.#send(exchange, false, bodiless);
      else exchange.fail(error);
    });
    outgoing.once('response', (answer) => {
      answered = true;
      relayAnswer(answer, exchange);
    });
    outgoing.once('upgrade', (answer, socket, head) => {
      answered = true;
      if (exchange.upgrade) return relayUpgrade(answer, socket, head, request.socket);
      socket.destroy();
      exchange.fail(new EgressFailure('the server switched protocols unasked'));
    });
    // This leaves a connection alone once it is back in the pool.
    response.once('close', () => outgoing.destroy());
    if (bodiless) return void outgoing.end();
    // A server may answer and leave early, and the browser reads nothing until its upload is done.
    request.pipe(outgoing).once('close', () => request.resume());
  }

  #open({ request, target, destination, upgrade }: Exchange, pooled: boolean): ClientRequest {
    const { host, port, verdict } = destination;
    const relay = upgrade ? undefined : this.outbound.relayFor(host);
    const options: PoolOptions = {
      method: request.method,
      path: relay ? `http://${target.authority}${target.path}` : target.path,
      headers: [
        'Host',
        target.authority,
        // The server that faces the browser has already answered Expect.
        ...endToEndHeaders(request, 'host', 'expect'),
        ...(upgrade ? upgradeHeaders : []),
        ...(relay?.headers ?? []),
        ...requestFraming(request),
      ],
      agent: pooled ? this.#pool : undefined,
      poolKey: `${verdict.grant} ${host}:${port}`,
      createConnection: (_, done) => {
        this.outbound
          .open(destination, relay)
          .then((socket) => done(null, socket), done as () => void);
      },
      maxHeaderSize,
      // Browsers accept sloppy servers. Each answer is framed anew, so none can split in two.
      insecureHTTPParser: true,
    };
    return http.request(options);
  }
}

function requestFraming(request: IncomingMessage): string[] {
  const coding = request.headers['transfer-encoding'];
  if (coding) return ['Transfer-Encoding', coding];
  const length = lengthHeader(request);
  // With no length, Node would send a chunked body, which many servers refuse.
  return length.length > 0 || safeMethods.has(request.method!) ? length : ['Content-Length', '0'];
}

function relayAnswer(answer: IncomingMessage, { response, fail }: Exchange): void {
  try {
    // The browser would take this for a challenge from Glovebox itself.
    if (answer.statusCode === 407) throw new EgressFailure(credentialsRefused);
    response.sendDate = false;
    const headers = [...endToEndHeaders(answer), ...lengthHeader(answer)];
    response.writeHead(answer.statusCode!, answer.statusMessage, headers);
  } catch (error) {
    answer.destroy();
    return fail(error);
  }
  // An answer that breaks off must not look complete.
  answer.once('error', () => response.destroy());
  answer.pipe(response);
  // A stream of events may send its headers long before any body.
  setImmediate(() => {
    if (!answer.readableDidRead && !response.writableEnded) response.write(Buffer.alloc(0));
  });
}

function relayUpgrade(answer: IncomingMessage, server: Socket, head: Buffer, client: Socket): void {
  const headers = [...endToEndHeaders(answer), ...upgradeHeaders];
  const lines = headers.map((part, index) => (index % 2 === 0 ? `${part}: ` : `${part}\r\n`));
  client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`, 'latin1');
  server.unshift(head);
  splice(client, server);
}
