import { Refusal } from '../model/refusal.ts';
import { canonicalHost, hostKind } from '../policy/host.ts';
import { parseAddress } from '../policy/url.ts';

// A name with no dot, or under an ending that public DNS does not give out.
const PRIVATE_NAME = /^[^.]+$|\.(internal|local|lan|home|corp|test|home\.arpa)$/;

/** The origin of an http or https address, in its one spelling; undefined for anything else. */
export function canonicalOrigin(address: string): string | undefined {
  try {
    const { protocol, hostname, port } = parseAddress(address);
    const host = canonicalHost(hostname);
    return host && `${protocol}//${host}${port && `:${port}`}`;
  } catch {
    return undefined;
  }
}

export function requireOrigin(address: string): string {
  const origin = canonicalOrigin(address);
  if (origin) return origin;
  // Not quoted, since it may hold a password.
  throw new Refusal(
    'invalid_input',
    'The address is not that of one http or https origin.',
    'Give one such as https://example.com, with no wildcard.',
  );
}

/** An origin that a password may be bound to. */
export function credentialOrigin(address: string): string {
  const origin = requireOrigin(address);
  const { protocol, hostname } = new URL(origin);
  const kind = hostKind(hostname) ?? (PRIVATE_NAME.test(hostname) ? 'private' : 'public');
  if (protocol === 'https:' || kind === 'loopback' || kind === 'private') return origin;
  throw new Refusal(
    'invalid_input',
    `${origin} is plain http, which would send the password unencrypted.`,
    'Give its https address. Plain http is only for loopback and private hosts.',
  );
}
