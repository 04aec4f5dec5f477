import { z } from 'zod';
import { hasFailed, isApiCall, requestLine } from '../session/debugging.ts';
import { latest } from '../snapshot/budget.ts';
import { regexMatcher, textMatcher } from '../snapshot/find.ts';
import { defineTool, filename } from './tool.ts';

const MAX_LISTED = 150;

export const networkRequests = defineTool({
  name: 'browser_network_requests',
  verb: 'requests',
  description:
    "The page's API calls and failed requests. Previews and dev origins show JSON and text bodies.",
  effect: 'reads',
  args: {
    filter: z
      .string()
      .min(1)
      .max(1000)
      .optional()
      .describe('Text or regex in the URL; lists static files too'),
  },
  unlisted: { filename, all: z.boolean().optional(), static: z.boolean().optional() },
  positional: ['filter'],
  async handle(call, { filter, all, static: withStatic, filename: saveAs }) {
    const { traffic } = call.desk.current ?? call.tab;
    const matchers =
      filter === undefined
        ? []
        : [textMatcher(filter), await regexMatcher(filter).catch(() => () => -1)];
    const exchanges = traffic.exchanges.filter((exchange) => all || !exchange.isEarlier);
    const chosen = exchanges.filter((exchange) => {
      // The filter sees the redacted address, or it could test for a token piece by piece.
      if (filter !== undefined)
        return matchers.some(
          (matcher) => matcher(call.session.secrets.redact(exchange.url)) !== -1,
        );
      return (
        withStatic || isApiCall(exchange) || exchange.type === 'Document' || hasFailed(exchange)
      );
    });
    const lines = await Promise.all(
      chosen.slice(-MAX_LISTED).map((exchange) => requestLine(call, exchange, filter ? 4000 : 300)),
    );
    const shown = saveAs ? lines : latest(lines);
    const cut = shown.length < chosen.length ? ` Only the latest ${shown.length} are shown.` : '';
    return {
      content: shown.join('\n'),
      notices: [{ note: `Requests: ${chosen.length} of ${exchanges.length}.${cut}` }],
      saveAs,
    };
  },
});
