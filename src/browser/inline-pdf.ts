import type { Protocol } from 'devtools-protocol';
import type { Cdp } from './pipe.ts';

/**
 * Lets a document's answer go on, as an attachment if it is a PDF. In a frame, the full browser
 * would show a placeholder where the headless shell downloads the file.
 */
export function attachPdf(root: Cdp, event: Protocol.Fetch.RequestPausedEvent): void {
  const { requestId, responseStatusCode: responseCode, responseHeaders = [] } = event;
  const header = (wanted: string) =>
    responseHeaders.find(({ name }) => name.toLowerCase() === wanted);
  if (responseCode !== 200 || !/^application\/pdf\b/i.test(header('content-type')?.value ?? ''))
    return root.post('Fetch.continueRequest', { requestId });

  const disposition = header('content-disposition');
  const parameters = disposition?.value.replace(/^[^;=]*(?:;|$)/, '') ?? '';
  root.post('Fetch.continueResponse', {
    requestId,
    responseCode,
    responseHeaders: [
      ...responseHeaders.filter((each) => each !== disposition),
      { name: 'Content-Disposition', value: `attachment;${parameters}` },
    ],
  });
}
