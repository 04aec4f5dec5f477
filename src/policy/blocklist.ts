import { parse } from 'tldts';
import type { NameSet } from './name-set.ts';
import type { Policy } from './policy.ts';
import type { UrlSet } from './url-set.ts';

/** The entries of one file. */
export interface Blocklist {
  /** The `rule` of its verdicts, such as `blocklist /etc/feeds/malware.txt`. */
  readonly label: string;
  /** Canonical domains and addresses. */
  readonly hosts: NameSet;
  readonly urls: UrlSet;
}

// Chromium tries each pattern on each request, so past a few it is simpler to stop them all.
const maxPatterns = 32;

/** Whether a canonical host is listed, or lies under a listed domain. */
export function listsHost({ hosts }: Blocklist, host: string): boolean {
  if (hosts.has(host)) return true;
  for (let dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) {
    const parent = host.slice(dot + 1);
    // Asked on a hit, because asking it of every line would slow the loading of a large list.
    if (hosts.has(parent) && !isPublicSuffix(parent)) return true;
  }
  return false;
}

/** A name such as `co.uk` or `github.io`, under which unrelated people have their sites. */
export function isPublicSuffix(name: string): boolean {
  const { publicSuffix, isIcann, isPrivate } = parse(name, {
    allowPrivateDomains: true,
    extractHostname: false,
  });
  return publicSuffix === name && Boolean(isIcann || isPrivate);
}

/**
 * CDP `Fetch` globs that match every listed URL, and more. The proxy cannot see a path inside
 * HTTPS, so these requests must stop at the gate for `decideUrl`.
 */
export function listedUrlPatterns({ blocklists }: Policy): string[] {
  if (blocklists.some(({ urls }) => urls.hosts.size > maxPatterns)) return ['*'];
  const hosts = new Set(blocklists.flatMap(({ urls }) => [...urls.hosts]));
  return hosts.size > maxPatterns ? ['*'] : [...hosts].map((host) => `*${host}*`);
}
