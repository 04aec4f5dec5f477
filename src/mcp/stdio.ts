import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { createServer, type Backend, type Offer } from './server.ts';

/** Serves MCP on stdin and stdout. Resolves when the client has gone, or `stop` aborts. */
export function serveMcp(offer: Offer, backend: Backend, stop: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (stop.aborted) return resolve();
    stop.addEventListener('abort', () => resolve());

    const transport = new StdioServerTransport();
    serveStdio(() => createServer(offer, backend), {
      transport,
      onerror: (error) => console.error(`glovebox: ${JSON.stringify(error.message)}`),
    });
    // The transport also closes on a broken stdout or an oversized message, with stdin still open.
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
