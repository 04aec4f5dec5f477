import { canonicalHost } from './host.ts';

/**
 * Listed URLs. Spellings that servers commonly treat alike count as one, and a request may add
 * query parameters or reorder them. The listed ones must be there: on a file host they name the file.
 */
export class UrlSet {
  readonly hosts = new Set<string>();
  /** For each host, port and path, the queries that it is listed with. */
  readonly #queries = new Map<string, string[][]>();

  /** The host must be the URL's own, in canonical form. */
  add(host: string, url: URL): void {
    this.hosts.add(host);
    const place = placeOf(host, url);
    const queries = this.#queries.get(place);
    if (queries) queries.push(parametersOf(url));
    else this.#queries.set(place, [parametersOf(url)]);
  }

  has(url: URL): boolean {
    const host = this.hosts.size > 0 && canonicalHost(url.hostname);
    const queries = host && this.hosts.has(host) && this.#queries.get(placeOf(host, url));
    if (!queries) return false;
    const given = new Set(parametersOf(url));
    return queries.some((query) => query.every((parameter) => given.has(parameter)));
  }
}

function placeOf(host: string, { port, pathname }: URL): string {
  // The URL parser leaves the dot segments that an encoded slash hides.
  const segments: string[] = [];
  for (const segment of fold(pathname).split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return `${host}:${port === '80' || port === '443' ? '' : port}/${segments.join('/')}`;
}

function parametersOf({ search }: URL): string[] {
  const parameters = search.slice(1).replaceAll('+', ' ').split('&');
  return parameters.filter(Boolean).map((each) => fold(each).replace(/=$/, ''));
}

/** Decodes and lowers the case, byte by byte, since a listed URL need not be valid UTF-8. */
function fold(text: string): string {
  const byte = (_: string, hex: string) => String.fromCharCode(parseInt(hex, 16));
  return text.replace(/%([\da-f]{2})/gi, byte).replace(/[A-Z]+/g, (run) => run.toLowerCase());
}
