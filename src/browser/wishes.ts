import type { TraceEvent } from './trace-format.ts';

const PASSKEY = "The page asked for a passkey, and got none. Use the site's other way to sign in.";
const permission = (what: string) =>
  `The page asked for permission to use ${what}, which was refused.`;

/** By the stable numbers of Blink's `WebFeature`, each of which a page reports at its first use. */
const WISHES = new Map([
  [953, 'The page asked to print. Nothing was printed.'],
  [2421, PASSKEY],
  [2422, PASSKEY],
  [2214, permission('the location')],
  [2215, permission('the location')],
  [535, permission('notifications')],
  [667, permission('the camera or microphone')],
  [2371, permission('the clipboard')],
]);

/** What a page wanted that only a person at a real browser could give. */
export function wishesIn(events: readonly TraceEvent[]): string[] {
  return events.flatMap(
    ({ name, data }) => (name === 'FeatureFirstUsed' && WISHES.get(Number(data.feature))) || [],
  );
}
