import { addressKind, type AddressKind } from './address.ts';

export type Scheme = 'http' | 'https';

/** Where a connection goes. A tunnel has no scheme: it may carry HTTPS or a WebSocket. */
export interface Endpoint {
  host: string;
  port: number;
  scheme?: Scheme;
}

export const defaultPorts = { http: 80, https: 443 };

// Behind an upstream proxy that does its own DNS, the name is all that can be checked.
const metadataNames = new Set([
  'metadata',
  'metadata.goog',
  'metadata.google.internal',
  'metadata.tencentyun.com',
  'metadata.platformequinix.com',
  'instance-data',
  'instance-data.ec2.internal',
]);

/**
 * The one spelling of a host that rules are compared with: the URL standard's, less a final dot.
 * Undefined when it is neither an address nor a name that DNS could hold.
 */
export function canonicalHost(text: string): string | undefined {
  const bracketed = text.includes(':') && !text.startsWith('[') ? `[${text}]` : text;
  if (!/^(\[[^\]]+\]|[^\s/\\?#@:]+)$/.test(bracketed)) return undefined;
  const host = URL.parse(`http://${bracketed}/`)?.hostname.replace(/\.$/, '');
  if (host === undefined || host.length > 253) return undefined;
  return /^(\[.+\]|[\w-]+(\.[\w-]+)*)$/.test(host) ? host : undefined;
}

/** What a canonical host is known to be without DNS; undefined for an ordinary name. */
export function hostKind(host: string): AddressKind | undefined {
  if (host === 'localhost' || host.endsWith('.localhost')) return 'loopback';
  return metadataNames.has(host) ? 'metadata' : addressKind(host);
}

/** Undefined for every scheme but http and https. */
export function endpointOf(url: URL): Required<Endpoint> | undefined {
  const scheme = url.protocol.slice(0, -1);
  if (scheme !== 'http' && scheme !== 'https') return undefined;
  return { host: url.hostname, port: Number(url.port || defaultPorts[scheme]), scheme };
}

/** Reads `HOST=IP`. Both come back canonical; undefined when it is anything else. */
export function parseOverride(text: string): { host: string; address: string } | undefined {
  const [host, address, ...rest] = text.split('=').map((part) => canonicalHost(part.trim()));
  if (!host || !address || rest.length > 0) return undefined;
  if (addressKind(host) || !addressKind(address)) return undefined;
  // The URL parser reads 010.0.0.1 as 8.0.0.1, which few people mean.
  const plain = address.startsWith('[') || text.split('=')[1]?.trim() === address;
  return plain ? { host, address } : undefined;
}
