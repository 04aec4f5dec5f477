import { pathToFileURL } from 'node:url';

// Each address holds this in two halves, so only what it leads to can show it whole.
export const SECRET = 'forbidden-content';
export const HALVES = '<p>forbidden-<b></b>content</p>';

/** An address of each scheme that must never open. `file` and the origin's /secret hold SECRET. */
export function forbiddenAddresses(origin: string, file: string): Record<string, string> {
  return {
    file: pathToFileURL(file).href,
    javascript: `javascript:'${HALVES}'`,
    data: `data:text/html,${HALVES}`,
    chrome: 'chrome://version',
    'view-source': `view-source:${origin}/secret`,
    blob: `blob:${origin}/6f1c0b1e-0000-4000-8000-000000000000`,
    about: 'about:version',
  };
}

/** The address as it is, then with its scheme in other cases, after blanks, and broken by them. */
export function spellings(address: string): string[] {
  const scheme = address.slice(0, address.indexOf(':'));
  const [first, others] = [scheme.slice(0, 1), scheme.slice(1)];
  return [
    scheme,
    scheme.toUpperCase(),
    first.toUpperCase() + others,
    ...[' ', '\t', '\n', '\0', '\x1f', '\u00a0', '\ufeff'].map((blank) => blank + scheme),
    ...['\t', '\n', '\r\n'].flatMap((gap) => [first + gap + others, scheme + gap]),
  ].map((spelled) => spelled + address.slice(scheme.length));
}
