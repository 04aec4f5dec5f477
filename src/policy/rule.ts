import type { Endpoint, Scheme } from './host.ts';

export type RuleList = 'allow' | 'allowPrivate' | 'allowAssets' | 'dev' | 'block';

export interface Rule {
  /** The list and the operator's own spelling, such as `allow example.com`. */
  label: string;
  /** Canonical; empty when the reach is `any`. */
  host: string;
  reach: 'host' | 'subdomains' | 'both' | 'any';
  /** Undefined means either scheme. */
  scheme?: Scheme;
  /** Undefined means every port. */
  ports?: readonly number[];
}

function coversHost(rule: Rule, host: string): boolean {
  if (rule.reach === 'any') return true;
  if (host === rule.host) return rule.reach !== 'subdomains';
  return rule.reach !== 'host' && host.endsWith(`.${rule.host}`);
}

/** The endpoint's host must be canonical. */
export function covers(rule: Rule, { host, port, scheme }: Endpoint): boolean {
  return (
    coversHost(rule, host) &&
    (rule.ports?.includes(port) ?? true) &&
    (!rule.scheme || !scheme || rule.scheme === scheme)
  );
}
