import { domainToUnicode } from 'node:url';
import { hostKind } from '../policy/host.ts';

export interface Site {
  /** In punycode, which cannot imitate another name. */
  origin: string;
  /** The host as a person may see it written, where that differs. */
  unicode?: string;
  /** Its name alone shows it to be on this machine or a private network. */
  isPrivate?: boolean;
}

export function siteOf(url: string): Site {
  const parsed = URL.parse(url);
  if (!parsed?.host) return { origin: url };
  const unicode = domainToUnicode(parsed.hostname);
  return {
    origin: parsed.origin,
    unicode: unicode && unicode !== parsed.hostname ? unicode : undefined,
    isPrivate: (hostKind(parsed.hostname) ?? 'public') !== 'public',
  };
}
