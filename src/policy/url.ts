import { Refusal } from '../model/refusal.ts';
import { canonicalHost, endpointOf, hostKind } from './host.ts';

// Chromium's own limit.
const maxLength = 2 * 1024 * 1024;
// `javascript:1` has the shape of a host and a port, so the schemes that a browser knows are named.
const browserScheme =
  /^(about|blob|chrome[\w-]*|data|devtools|file|filesystem|ftp|intent|javascript|mailto|sms|tel|vbscript|view-source|wss?|https?):/i;
const hostAndPort = /^[^:/\\?#]+:\d+([/\\?#]|$)/;
const filePath = /^(\/(?!\/)|\\|\.\.?[/\\]|~[/\\]|[a-z]:[/\\])/i;
const previewInstead =
  'Use browser_preview to see a local HTML file. Do not start or kill a browser yourself.';

/** Reads an address as an agent types it. Only http and https come back. */
export function parseAddress(typed: string): URL {
  if (typed.length > maxLength) throw invalid('The address is longer than 2 MB.');
  // The URL parser drops these characters, so they must not hide a scheme from the tests below.
  const text = typed.replace(/^[\p{Cc}\s]+|[\t\n\r]/gu, '').trimEnd();
  if (filePath.test(text)) {
    throw new Refusal('invalid_input', 'This is a path, not a web address.', previewInstead);
  }
  const scheme = /^([a-z][a-z\d+.-]*):/i.exec(text)?.[1]?.toLowerCase();
  const hasScheme = scheme && (browserScheme.test(text) || !hostAndPort.test(text));
  if (hasScheme && scheme !== 'http' && scheme !== 'https') throw blockedScheme(scheme);

  const url = hasScheme ? URL.parse(text) : withDefaultScheme(text);
  if (!url || !endpointOf(url)) throw invalid('This is not a valid web address.');
  return url;
}

function withDefaultScheme(text: string): URL | null {
  const secure = URL.parse(`https://${text}`);
  const host = secure && canonicalHost(secure.hostname);
  // Parsed again, since changing the protocol would lose an explicit port 443.
  return host && hostKind(host) === 'loopback' ? URL.parse(`http://${text}`) : secure;
}

function invalid(cause: string): Refusal {
  return new Refusal('invalid_input', cause, 'Give an address such as https://example.com/page.');
}

function blockedScheme(scheme: string): Refusal {
  if (scheme === 'file') {
    return new Refusal('blocked_scheme', 'file: addresses never open.', previewInstead);
  }
  const next =
    scheme === 'data'
      ? 'To see HTML of your own, pass it to browser_preview as html.'
      : 'Give an http:// or https:// address.';
  return new Refusal('blocked_scheme', 'Only http and https addresses open.', next);
}
