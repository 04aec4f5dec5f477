import { canonicalHost, type Endpoint } from '../policy/host.ts';

/** What a plain request asks for. */
export interface Target {
  endpoint: Endpoint;
  /** For the Host header. It comes from the same text as the endpoint, so the two cannot differ. */
  authority: string;
  /** With its query, byte for byte. */
  path: string;
}

function parseAuthority(text: string): URL | null {
  return /[/\\?#@]/.test(text) ? null : URL.parse(`http://${text}`);
}

/** A host with no canonical form stays as it is, so that the policy refuses it and says so. */
function endpointAt({ hostname, port }: URL): Endpoint {
  return { host: canonicalHost(hostname) ?? hostname, port: Number(port || 80) };
}

/** Reads the `host:port` of a CONNECT. */
export function parseTunnelTarget(text: string): Endpoint | undefined {
  const url = /:\d+$/.test(text) ? parseAuthority(text) : null;
  return url ? endpointAt(url) : undefined;
}

/** Reads the absolute URL of a plain request. HTTPS has to come through a tunnel. */
export function parseRequestTarget(text: string): Target | undefined {
  const [, authority = '', rest = ''] = /^(?:http|ws):\/\/([^/?]*)(.*)$/i.exec(text) ?? [];
  const url = parseAuthority(authority);
  if (!url) return undefined;
  return {
    endpoint: { ...endpointAt(url), scheme: 'http' },
    authority: url.host,
    path: rest.startsWith('/') ? rest : `/${rest}`,
  };
}
