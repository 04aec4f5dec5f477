import { isAbsolute, relative, sep } from 'node:path';
import { Unserved } from './unserved.ts';

/** A place under a root. `asFolder` is whether its URL ends in a slash. */
export interface SitePath {
  segments: string[];
  asFolder: boolean;
}

/** The names that lead from `folder` down to `path`, or undefined if it lies elsewhere. */
export function segmentsUnder(folder: string, path: string): string[] | undefined {
  const route = relative(folder, path);
  const segments = route.split(sep).filter(Boolean);
  return segments[0] === '..' || isAbsolute(route) ? undefined : segments;
}

export function checkSegments(segments: string[]): void {
  if (segments.some((name) => /[/\\]/.test(name) || name.includes('\0'))) {
    throw new Unserved('malformed');
  }
  if (segments.some((name) => name.startsWith('.'))) throw new Unserved('hidden');
}

/** Splits by hand, because `URL` would fold away the very dots and backslashes to be refused. */
export function splitTarget(target: string): { pathname: string; search: string } {
  const [, pathname, search] = /^(?:http:\/\/[^/?\\]*)?([^?]*)(.*)$/is.exec(target)!;
  return { pathname: pathname || '/', search: search! };
}

export function parsePathname(pathname: string): SitePath {
  if (!pathname.startsWith('/')) throw new Unserved('malformed');
  const segments = pathname.split('/').filter(Boolean).map(decode);
  checkSegments(segments);
  return { segments, asFolder: pathname.endsWith('/') };
}

export function formatPathname({ segments, asFolder }: SitePath): string {
  const names = segments.map((name) => encodeURIComponent(name.toWellFormed()));
  return `/${(asFolder ? [...names, ''] : names).join('/')}`;
}

function decode(segment: string): string {
  try {
    // Browsers send the percent sign of a name such as "100%.png" as it is.
    return decodeURIComponent(segment.replace(/%(?![\da-f]{2})/gi, '%25'));
  } catch {
    throw new Unserved('malformed');
  }
}
