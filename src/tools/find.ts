import { z } from 'zod';
import { Refusal } from '../model/refusal.ts';
import { fit } from '../snapshot/budget.ts';
import { findLines, regexMatcher, textMatcher } from '../snapshot/find.ts';
import { outline } from '../snapshot/outline.ts';
import { defineTool, filename } from './tool.ts';

const MAX_TOKENS = 3000;
const query = z.string().min(1).max(1000).optional();

export const find = defineTool({
  name: 'browser_find',
  verb: 'find',
  description: 'Search the whole page. Returns matching lines with their refs.',
  effect: 'reads',
  args: { text: query, regex: query.describe('RE2; /x/i ignores case') },
  unlisted: { filename, maxResults: z.int().min(1).optional() },
  positional: ['text'],
  async handle(call, { text, regex, maxResults, filename: saveAs }) {
    if ((text === undefined) === (regex === undefined)) {
      throw new Refusal(
        'invalid_input',
        'Give either text or regex.',
        'Call again with one of them.',
      );
    }
    const matcher = text === undefined ? await regexMatcher(regex!) : textMatcher(text);
    const reading = await call.read();
    const lines = outline(reading, reading.page.main.root, { options: 'named' }).map(
      (line) => line.text,
    );
    const { count, found } = findLines(lines, matcher, maxResults);
    const { shown, left } = fit(found, saveAs ? 0 : MAX_TOKENS);
    const isCut = left > 0 || count > (maxResults ?? Infinity);
    const note = `Matches: ${count}.${isCut ? ' Only the first are shown; narrow the search for the rest.' : ''}`;
    const behind = reading.scene.hasModal
      ? [{ note: 'A modal dialog is open; the page behind it was not searched.' }]
      : [];
    return {
      title: reading.page.main.title,
      content: shown.join('\n'),
      notices: [{ note }, ...behind],
      saveAs,
    };
  },
});
