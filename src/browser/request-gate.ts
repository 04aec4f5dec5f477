import type { Cdp } from './pipe.ts';

export interface PausedRequest {
  url: URL;
  method: string;
  isDocument: boolean;
  frameId: string;
}

/** What the proxy cannot see inside HTTPS is decided here. */
export interface RequestRules {
  /** Documents always stop at the gate. These globs stop other requests too. */
  patterns: readonly string[];
  admits(request: PausedRequest): boolean;
  /** Set when some origin may have a certificate that nobody vouches for. */
  acceptsCertificate?(url: URL): boolean;
  proxyCredential?: { username: string; password: string };
}

/** On the browser's own target, since a page's target misses the requests of workers. */
export function gateRequests(root: Cdp, rules: RequestRules): Promise<unknown> {
  root.on('Fetch.requestPaused', ({ requestId, request, resourceType, frameId }) => {
    const url = URL.parse(request.url);
    const isDocument = resourceType === 'Document';
    if (url && rules.admits({ url, method: request.method, isDocument, frameId })) {
      return root.post('Fetch.continueRequest', { requestId });
    }
    // An aborted navigation leaves the page as it was.
    root.post('Fetch.failRequest', {
      requestId,
      errorReason: isDocument ? 'Aborted' : 'BlockedByClient',
    });
  });
  root.on('Fetch.authRequired', ({ requestId, authChallenge }) => {
    const credential = authChallenge.source === 'Proxy' ? rules.proxyCredential : undefined;
    root.post('Fetch.continueWithAuth', {
      requestId,
      authChallengeResponse: {
        response: credential ? 'ProvideCredentials' : 'CancelAuth',
        ...credential,
      },
    });
  });
  root.on('Security.certificateError', ({ eventId, requestURL }) => {
    const url = URL.parse(requestURL);
    root.post('Security.handleCertificateError', {
      eventId,
      action: url && rules.acceptsCertificate?.(url) ? 'continue' : 'cancel',
    });
  });

  const patterns = [
    { resourceType: 'Document' as const },
    ...rules.patterns.map((urlPattern) => ({ urlPattern })),
  ];
  return Promise.all([
    root.send('Fetch.enable', { patterns, handleAuthRequests: true }),
    rules.acceptsCertificate && root.send('Security.enable'),
    rules.acceptsCertificate &&
      root.send('Security.setOverrideCertificateErrors', { override: true }),
  ]);
}
