/** A failure whose message is already in Glovebox's own words. */
export class EgressFailure extends Error {}

const causes: Record<string, string> = {
  ENOTFOUND: 'name not found',
  ENODATA: 'name not found',
  EAI_AGAIN: 'name not found, as DNS did not answer',
  ECONNREFUSED: 'connection refused',
  ETIMEDOUT: 'timed out',
  EHOSTUNREACH: 'host unreachable',
  ENETUNREACH: 'network unreachable',
  EADDRNOTAVAIL: 'network unreachable',
  ECONNRESET: 'connection closed without an answer',
  EPIPE: 'connection closed without an answer',
};

/** Plain words for a network error. Its own message may quote a server or a password. */
export function describeFailure(error: unknown): string {
  if (error instanceof EgressFailure) return error.message;
  const { code = '' } = error as NodeJS.ErrnoException;
  if (/^(HPE_|ERR_INVALID_|ERR_HTTP_)/.test(code)) return 'the answer was not valid HTTP';
  if (/CERT|SIGNATURE/.test(code)) return 'certificate not trusted';
  return causes[code] ?? 'connection failed';
}
