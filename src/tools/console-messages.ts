import { z } from 'zod';
import { levels } from '../browser/console-log.ts';
import { consoleLine } from '../session/debugging.ts';
import { latest } from '../snapshot/budget.ts';
import { defineTool, filename } from './tool.ts';

export const consoleMessages = defineTool({
  name: 'browser_console_messages',
  verb: 'messages',
  description: "The page's console messages and uncaught exceptions.",
  effect: 'reads',
  args: { level: z.enum(levels).default('info').describe('And worse; default info') },
  unlisted: { filename, all: z.boolean().optional() },
  async handle(call, { level, all, filename: saveAs }) {
    const { console: log, navigation } = call.desk.current ?? call.tab;
    const origin = URL.parse(navigation.url)?.origin ?? '';
    const lines = log.messages
      .filter(
        (message) =>
          (all || message.serial > log.documentStart) &&
          levels.indexOf(message.level) <= levels.indexOf(level),
      )
      .map((message) => consoleLine(message, origin));
    const shown = saveAs ? lines : latest(lines);
    const cut =
      shown.length < lines.length || log.dropped > 0
        ? ` Only the latest ${shown.length} are shown.`
        : '';
    return {
      content: shown.join('\n'),
      notices: [{ note: `Console messages: ${lines.length}.${cut}` }],
      saveAs,
    };
  },
});
