import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export type AddressKind = 'public' | 'private' | 'loopback' | 'fake-ip' | 'metadata' | 'unusable';

function within(...blocks: string[]): (address: Address) => boolean {
  const ranges = blocks.map((block) => ipaddr.parseCIDR(block));
  return (address) =>
    ranges.some((range) => range[0].kind() === address.kind() && address.match(range));
}

const isMetadata = within(
  // Clouds spread their credential services over link-local space, so all of it counts.
  '169.254.0.0/16',
  'fe80::/10',
  '100.100.100.200/32', // Alibaba
  '168.63.129.16/32', // Azure
  '192.0.0.192/32', // Oracle
  'fd00:c1::a9fe:a9fe/128', // Oracle
  'fd00:ec2::/32', // AWS
  'fd20:ce::254/128', // Google
  'fd00:42::42/128', // Scaleway
  'fd00:a9fe:a9fe::1/128', // Akamai
);
// Dialling an unspecified address reaches this machine, past every check on loopback.
const isUnusable = within('0.0.0.0/8', '224.0.0.0/4', '255.255.255.255/32', '::/128', 'ff00::/8');
const isLoopback = within('127.0.0.0/8', '::1/128');
const isFakeIp = within('198.18.0.0/15');
const isGlobalSpace = within('0.0.0.0/0', '2000::/3');

/** Where each IPv6 form keeps the bytes of an IPv4 address, and whether it leads there. */
const embeddings = [
  { holds: within('::ffff:0:0/96', '64:ff9b::/96'), at: [12, 13, 14, 15], routed: true },
  { holds: within('2002::/16'), at: [2, 3, 4, 5], routed: true },
  // Teredo has its server's address, then its client's with every bit flipped.
  { holds: within('2001::/32'), at: [4, 5, 6, 7], routed: true },
  { holds: within('2001::/32'), at: [12, 13, 14, 15], routed: true, flip: 0xff },
  { holds: within('::/96', '::ffff:0:0:0/96', '64:ff9b:1::/48'), at: [12, 13, 14, 15] },
  // A network's own NAT64 may use any prefix length of RFC 6052.
  { holds: within('64:ff9b:1::/48'), at: [6, 7, 9, 10] },
  { holds: within('64:ff9b:1::/48'), at: [7, 9, 10, 11] },
  { holds: within('64:ff9b:1::/48'), at: [9, 10, 11, 12] },
];

function embedded(address: Address): { inner: Address; routed?: boolean }[] {
  const bytes = address.toByteArray();
  return embeddings
    .filter(({ holds }) => holds(address))
    .map(({ at, routed, flip = 0 }) => ({
      inner: new ipaddr.IPv4(at.map((index) => bytes[index]! ^ flip)),
      routed,
    }));
}

function kindOf(address: Address): AddressKind {
  const inside = embedded(address);
  if (isMetadata(address) || inside.some(({ inner }) => isMetadata(inner))) return 'metadata';
  if (address.range() === 'ipv4Mapped') return kindOf(inside[0]!.inner);
  if (isUnusable(address)) return 'unusable';
  if (isLoopback(address)) return 'loopback';
  if (isFakeIp(address)) return 'fake-ip';
  if (inside.length > 0) {
    const global = inside.every(({ inner, routed }) => routed && kindOf(inner) === 'public');
    return global ? 'public' : 'private';
  }
  // ipaddr.js calls whatever it does not list unicast, unallocated IPv6 space included.
  return address.range() === 'unicast' && isGlobalSpace(address) ? 'public' : 'private';
}

/** A canonical host as a socket takes it: an IPv6 address loses its brackets. */
export function withoutBrackets(host: string): string {
  return host.startsWith('[') ? host.slice(1, -1) : host;
}

function parse(host: string): Address | undefined {
  if (host.startsWith('[')) return ipaddr.IPv6.parse(withoutBrackets(host));
  return /^\d+\.\d+\.\d+\.\d+$/.test(host) ? ipaddr.IPv4.parse(host) : undefined;
}

/** What kind of address a canonical host is; undefined for a name. */
export function addressKind(host: string): AddressKind | undefined {
  const address = parse(host);
  return address && kindOf(address);
}

/** The IPv4 addresses that a canonical host is another spelling of. */
export function embeddedAddresses(host: string): string[] {
  const address = parse(host);
  return address ? embedded(address).map(({ inner }) => inner.toString()) : [];
}
