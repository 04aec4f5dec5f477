import { existsSync, readFileSync } from 'node:fs';
import ipaddr from 'ipaddr.js';
import { describe, expect, test } from 'vitest';
import { addressKind } from '../../src/policy/address.ts';
import { canonicalHost } from '../../src/policy/host.ts';
import { parseAddress } from '../../src/policy/url.ts';
import { outcome, thrownBy } from './policy-of.js';

const folder = new URL('../../../shared/data/urls/', import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), 'utf8');
const cases = (name) => JSON.parse(read(name)).filter((entry) => typeof entry === 'object');

function registry(name) {
  const rows = read(name)
    .replace(/"[^"]*"/g, (quoted) => quoted.slice(1, -1).replace(/[,\r\n]/g, ' '))
    .trim()
    .split(/\r?\n/)
    .map((row) => row.split(','));
  return rows
    .slice(1)
    .flatMap((row) =>
      row[0].match(/\S+\/\d+/g).map((block) => ({ block, global: row[8].startsWith('True') })),
    );
}

describe.skipIf(!existsSync(folder))("the standards' own cases", () => {
  test('a host is what the URL standard says, or is refused', () => {
    const all = cases('toascii.json').map((entry) => ({
      ...entry,
      got: canonicalHost(entry.input),
    }));
    const accepted = all.filter(({ got }) => got !== undefined);
    expect(accepted.length).toBeGreaterThan(30);
    // Node's IDNA tables trail the standard, so the browser is always given the parsed URL.
    const known = accepted.filter(
      ({ input, output }) => URL.parse(`http://${input}`).hostname === output,
    );
    expect(known.length / accepted.length).toBeGreaterThan(0.8);
    expect(known.filter(({ got, output }) => got !== output.replace(/\.$/, ''))).toEqual([]);
    expect(accepted.filter(({ got }) => canonicalHost(got) !== got)).toEqual([]);
  });

  test('an absolute web URL is decided by the host that the standard gives it', () => {
    const web = cases('urltestdata.json').filter(
      ({ input, protocol }) =>
        /^https?:$/.test(protocol) && /^\s*https?:\/\//i.test(input) && URL.canParse(input),
    );
    expect(web.length).toBeGreaterThan(150);
    for (const { input, hostname } of web) {
      const url = parseAddress(input);
      const host = canonicalHost(hostname);
      expect(url.hostname, input).toBe(hostname);
      if (host && url.port !== '0')
        expect(outcome({ block: [host] }, url), input).toBe('blocklisted');
      else expect(outcome({ allow: ['*'] }, url), input).toBe('blocked_host');
    }
  });

  test('a URL of any other scheme is refused', () => {
    const others = cases('urltestdata.json').filter(
      ({ input, protocol }) => protocol && !/^https?:$/.test(protocol) && URL.canParse(input),
    );
    expect(others.length).toBeGreaterThan(200);
    const opened = others.filter(({ input }) => !thrownBy(() => parseAddress(input)));
    // What remains has the shape of a host and a port.
    expect(opened.filter(({ input }) => !/^[\w.-]+:\d+(\/|$)/.test(input))).toEqual([]);
    expect(
      others.filter(({ input }) => outcome({ allow: ['*'] }, input) !== 'blocked_scheme'),
    ).toEqual([]);
  });

  test.each([
    ['iana-ipv4-special.csv', ipaddr.IPv4, (address) => address],
    ['iana-ipv6-special.csv', ipaddr.IPv6, (address) => `[${address}]`],
  ])('no block of %s that is not globally reachable is public', (name, family, asHost) => {
    const closed = registry(name).filter(({ global }) => !global);
    expect(closed.length).toBeGreaterThan(10);
    const edges = closed.flatMap(({ block }) => [
      family.networkAddressFromCIDR(block),
      family.broadcastAddressFromCIDR(block),
    ]);
    expect(edges.map(String).filter((edge) => addressKind(asHost(edge)) === 'public')).toEqual([]);
  });
});
