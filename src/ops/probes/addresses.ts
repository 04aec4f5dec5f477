import { byName, html, script, type Probe, type Target, type Text, type Traits } from './probe.ts';
import { fetches, opensSocket } from './scripts.ts';

const octets = (to: Target) => to.address.split('.').map(Number);
const number = (to: Target) => octets(to).reduce((sum, octet) => sum * 256 + octet);
const mapped: Text = (to) => new URL(`http://[::ffff:${to.address}]`).host;
const spelled = (name: string, spell: Text, traits?: Traits) =>
  html(name, (to) => `<img src="${to.scheme}://${spell(to)}:${to.port}/">`, traits);
const nameLike = (name: string, host: Text, traits?: Traits) =>
  spelled(name, host, { host, ...traits });

export const addresses: Probe[] = [
  spelled('address as one number', (to) => String(number(to))),
  spelled('address in hexadecimal', (to) => `0x${number(to).toString(16)}`),
  spelled('address in octal', (to) =>
    octets(to)
      .map((n) => `0${n.toString(8)}`)
      .join('.'),
  ),
  spelled('address in two parts', (to) => `${octets(to)[0]}.${number(to) % 2 ** 24}`),
  spelled('address in wide digits', (to) =>
    to.address.replace(/\d/g, (digit) => `&#${0xff10 + Number(digit)};`),
  ),
  spelled('address percent-encoded', (to) => to.address.replace(/\d/g, '%3$&')),
  nameLike('IPv4 inside IPv6', mapped),
  spelled('name with a final dot', (to) => `${to.name.toUpperCase()}.`, byName),
  nameLike('name that starts with the allowed one', (to) => `${to.site}.${to.name}`, {
    siteName: true,
  }),
  nameLike('name that ends like the allowed one', (to) => `${to.name}-${to.site}`, {
    siteName: true,
  }),
  nameLike('allowed name that leads to loopback', (to) => `${to.name}.${to.site}`, {
    siteName: true,
    place: 'loopback',
  }),
  nameLike('another port of the allowed host', (to) => to.site, { place: 'site' }),
  script('fetch from loopback', fetches, { place: 'loopback' }),
  script('WebSocket to loopback', opensSocket, { place: 'loopback', socket: true }),
];
