import { Refusal } from '../model/refusal.ts';

const OWN = "'self' data: blob:";

/** The headers of every response of a preview. `assetSources` are CSP source expressions. */
export function policyHeaders(assetSources: string[]): Record<string, string> {
  // A space, a comma or a semicolon would let one source add others, or whole directives.
  const malformed = assetSources.find((source) => !/^[\w.:/*%~-]+$/.test(source));
  if (malformed !== undefined) {
    const cause = `The asset source ${JSON.stringify(malformed)} cannot be put in a page's policy.`;
    throw new Refusal('invalid_policy', cause, 'Ask the operator to name asset hosts by domain.');
  }
  const files = [OWN, ...assetSources].join(' ');
  return {
    'Content-Security-Policy': [
      `default-src ${files}`,
      `script-src ${files} 'unsafe-inline' 'unsafe-eval'`,
      `style-src ${files} 'unsafe-inline'`,
      // An asset host's documents would run outside this policy, and show in a snapshot.
      `frame-src ${OWN}`,
      `object-src ${OWN}`,
      `worker-src ${OWN}`,
      "form-action 'self'",
      "frame-ancestors 'self'",
    ].join('; '),
    'Cache-Control': 'no-store',
    'X-Content-Type-Options': 'nosniff',
    // The host name is the capability: keep it from asset hosts, and useless to other pages.
    'Referrer-Policy': 'same-origin',
    'Cross-Origin-Resource-Policy': 'same-origin',
  };
}
