import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { Refusal } from '../model/refusal.ts';
import { Tokens } from '../store/tokens.ts';

/** Who may use the console: whoever has this start's token, or a saved operator token. */
export class Access {
  readonly token = randomBytes(32).toString('base64url');
  readonly #saved = new Tokens();

  constructor(private readonly user: string) {}

  /** The name that a request's answers are recorded under. Throws when it has no valid token. */
  operatorOf(c: Context): string {
    const given = /^Bearer (\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? '';
    const [theirs, ours] = [Buffer.from(given), Buffer.from(this.token)];
    if (theirs.length === ours.length && timingSafeEqual(theirs, ours)) {
      return `${this.user} (console)`;
    }
    const saved = this.#saved.verify(given);
    if (saved?.operator) return `${this.user} (console, token ${saved.name})`;
    throw new Refusal(
      'denied',
      'That token does not open the console.',
      'Use the address that the console printed when it started, or an operator token.',
    );
  }
}

/** Stops a site that points its own name at loopback, and any other origin's script or form. */
export function ownOriginOnly(port: number): MiddlewareHandler {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  return async (c, next) => {
    const { host = '', origin = `http://${host}` } = c.req.header();
    c.header('cache-control', 'no-store');
    if (hosts.includes(host) && origin === `http://${host}`) return next();
    throw new Refusal(
      'blocked_host',
      'The console answers only its own page.',
      `Open it at http://${hosts[0]}/.`,
    );
  };
}
