import { addressKind } from './address.ts';
import { isPublicSuffix, type Blocklist } from './blocklist.ts';
import { canonicalHost } from './host.ts';
import { NameSet } from './name-set.ts';
import { UrlSet } from './url-set.ts';

/** `skipped` is a line of a known format that blocks nothing here, such as a cosmetic rule. */
type Outcome = 'entry' | 'skipped' | 'suffix' | 'unreadable';

/** How many lines had each outcome, and the number of the first. */
export type Tally = Record<Outcome, { count: number; first: number }>;

const maxLineLength = 65_536;
// The URL parser would leave such a name as it is, and is too slow to ask a million times.
const canonicalName = /(?:[a-z\d_-]+\.)+[a-z][a-z\d-]*/.source;
const plainName = new RegExp(`^${canonicalName}$`);
// What nearly every line of a large feed looks like.
const commonLine = new RegExp(`^(?:0\\.0\\.0\\.0 |\\*?\\.|\\|\\|)?(${canonicalName})\\^?$`);
const comment = /^(?:[#!;]|\/\/|\[(?:adblock|adguard|ublock))/i;
const hostsLine = /^(0|\d+\.\d+\.\d+\.\d+|[\da-f]*:[\da-f:]+(?:%\w+)?)\s+([^\s#][^#]*)/i;
const sinkAddress = /^(?:0|0\.0\.0\.0|127\..*|::[01]?)$/;
const domainRule = /^\|\|(?:\*\.)?([^/^|$*]+)(?:\^\|?|\/)?$/;
// Exceptions, cosmetic rules and scriptlets, regular expressions, and patterns with options.
const otherFilter = /^@@|#@?[?$%]*#|^\/|\$[~\w$]/;

/** Reads each line by its own shape, so one file may mix formats. */
export function parseBlocklist(label: string, text: string): { list: Blocklist; tally: Tally } {
  const list = { label, hosts: new NameSet(text.length / 20), urls: new UrlSet() };
  const none = () => ({ count: 0, first: 0 });
  const tally = { entry: none(), skipped: none(), suffix: none(), unreadable: none() };
  const lines = `${text.replace(/\r\n?/g, '\n')}\n`;
  // Splitting would keep every line alive at once.
  for (let start = 0, number = 1; start < lines.length; number++) {
    const end = lines.indexOf('\n', start);
    const line = lines.slice(start, end).trim();
    start = end + 1;
    if (line === '' || comment.test(line)) continue;
    const counted = tally[line.length > maxLineLength ? 'unreadable' : readLine(list, line)];
    counted.count++;
    counted.first ||= number;
  }
  return { list, tally };
}

function readLine(list: Blocklist, line: string): Outcome {
  const name = commonLine.exec(line)?.[1];
  if (name) return addHost(list, name);
  if (line.startsWith('||')) return readFilter(list, line.replace(/\s.*/, ''));
  const mapping = hostsLine.exec(line);
  if (mapping) return sinkAddress.test(mapping[1]!) ? readNames(list, mapping[2]!) : 'skipped';
  const entry = line.replace(/\s[#;].*/, '').trimEnd();
  if (/^https?:\/\//i.test(entry)) return readUrl(list, entry);
  if (otherFilter.test(entry) || /^(?:\||[a-z]+:\/\/)/i.test(entry)) return 'skipped';
  if (/^\*?\./.test(entry)) return readSuffix(list, entry.slice(entry.indexOf('.') + 1));
  if (/^[\d.]+\/\d+$/.test(entry)) return 'unreadable';
  if (/^[^\s/:,]+\.[^\s/:,]+(?:\/|:\d+)/.test(entry)) return readUrl(list, `http://${entry}`);
  // A lone word is more likely an error message, or a column's title, than a host.
  return /[.:]/.test(entry) ? readHost(list, entry) : 'unreadable';
}

function readFilter(list: Blocklist, line: string): Outcome {
  const dollar = line.lastIndexOf('$');
  // Every other option narrows a rule to some requests, or cancels it.
  if (dollar >= 0 && !/^(?:,?(?:all|important))+$/i.test(line.slice(dollar + 1))) return 'skipped';
  const pattern = dollar < 0 ? line : line.slice(0, dollar);
  const domain = domainRule.exec(pattern)?.[1];
  if (domain && !/:\d+$/.test(domain)) {
    return domain.includes('.') ? readHost(list, domain) : readSuffix(list, domain);
  }
  const address = pattern.slice(2).replace(/\^?\|?$/, '');
  return /[*^]/.test(address) ? 'skipped' : readUrl(list, `http://${address}`);
}

/** Names with no dot, in a hosts file, are the machine's own. */
function readNames(list: Blocklist, names: string): Outcome {
  const outcomes = names
    .split(/\s+/)
    .filter((name) => name.includes('.'))
    .map((name) => readHost(list, name));
  return outcomes.includes('entry') ? 'entry' : (outcomes[0] ?? 'skipped');
}

function readSuffix(list: Blocklist, name: string): Outcome {
  return isPublicSuffix(name.toLowerCase()) ? 'suffix' : readHost(list, name);
}

function readHost(list: Blocklist, written: string): Outcome {
  if (plainName.test(written)) return addHost(list, written);
  const host = canonicalHost(written);
  if (!host) return 'unreadable';
  const kind = addressKind(host);
  // The URL parser reads 1.5 as the address 1.0.0.5.
  if (kind && !host.startsWith('[') && host !== written) return 'unreadable';
  return kind === 'loopback' || kind === 'unusable' ? 'skipped' : addHost(list, host);
}

function addHost(list: Blocklist, host: string): Outcome {
  if (host === 'localhost' || host === 'localhost.localdomain') return 'skipped';
  list.hosts.add(host);
  return 'entry';
}

function readUrl(list: Blocklist, written: string): Outcome {
  const url = URL.parse(written);
  const host = url && canonicalHost(url.hostname);
  if (!host) return 'unreadable';
  list.urls.add(host, url);
  return 'entry';
}
