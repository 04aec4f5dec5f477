import { domainToUnicode } from 'node:url';

export interface Site {
  /** In punycode, which cannot imitate another name. */
  origin: string;
  /** The host as a person may see it written, where that differs. */
  unicode?: string;
}

export function siteOf(url: string): Site {
  const parsed = URL.parse(url);
  if (!parsed?.host) return { origin: url };
  const unicode = domainToUnicode(parsed.hostname);
  return { origin: parsed.origin, ...(unicode && unicode !== parsed.hostname && { unicode }) };
}
