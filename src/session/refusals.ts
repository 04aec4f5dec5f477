import { Refusal } from '../model/refusal.ts';
import type { Refused } from '../policy/decide.ts';

const OTHER_SITE =
  'Only the operator can allow more. Go on with an allowed site, or tell the user what you need.';
const NEXT_MOVES: Record<Refused['code'], string> = {
  blocklisted: 'Do not try to reach it another way.',
  blocked_scheme: 'Give an http:// or https:// address.',
  blocked_private:
    'For a local HTML file, use browser_preview. Only the operator can allow a local server: request it with browser_ask.',
  blocked_host: OTHER_SITE,
};

export function policyRefusal({ code, cause }: Refused, url: URL): Refusal {
  const refusal = new Refusal(code, cause, NEXT_MOVES[code], `refused: ${url.href}`);
  return Object.assign(refusal, { address: url.href });
}

/** For an address that no rule refuses, and that may not be opened all the same. */
export function notOpenable(
  why: 'expired' | 'preview' | 'assets' | 'certificate',
  url: URL,
): Refusal {
  const shown = `refused: ${url.href}`;
  if (why === 'expired')
    return new Refusal(
      'not_found',
      'This preview has expired.',
      'Open it again with browser_preview.',
    );
  if (why === 'certificate') {
    return new Refusal(
      'navigation_failed',
      "The page did not load: the site's certificate cannot be trusted.",
      'Do not try to get round this. Tell the user.',
      shown,
    );
  }
  if (why === 'preview')
    return new Refusal(
      'blocked_host',
      'A preview cannot leave its own origin.',
      'To go there, use browser_navigate.',
      shown,
    );
  return new Refusal(
    'blocked_host',
    'Pages may load files from this host, but it may not be opened.',
    OTHER_SITE,
    shown,
  );
}

export function readOnly(): Refusal {
  return new Refusal(
    'denied',
    'The policy is read-only: nothing is typed or sent.',
    'Read and follow links only.',
  );
}
