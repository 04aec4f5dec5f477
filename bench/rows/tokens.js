import { bareChromium } from '../contestants/chromium.js';
import { cellOf } from '../race.js';

/** Loaded late, since its tables make this process large and slow to fork. */
async function tokenCounter() {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  return (text) => countTokens(text, { disallowedSpecial: new Set() });
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Chinese has no spaces, so each of its characters counts as a word. */
const wordsOf = (text) =>
  new Set(text.toLowerCase().match(/\p{sc=Han}|[[\p{L}\p{N}]--\p{sc=Han}]+/gv));

/** What each page gives one contestant: its default result, and the whole page. */
async function readAll({ field, site, pages }, contestant) {
  const driver = await field.start(contestant);
  const texts = new Map();
  for (const name of pages.keys()) {
    const capped = await driver.open(site.url(name));
    texts.set(name, { capped, whole: (await driver.wholePage?.()) ?? capped });
  }
  return texts;
}

async function pageFigures(texts, visibleTexts, count) {
  const [read, visible] = await Promise.all([texts, visibleTexts]);
  return [...read].map(([page, { capped, whole }]) => {
    const words = [...wordsOf(visible.get(page).whole)];
    const lowered = whole.toLowerCase();
    const lost = words.filter((word) => !lowered.includes(word));
    return { page, whole: count(whole), capped: count(capped), words: words.length, lost };
  });
}

const total = (pages, pick) => sum(pages.map(pick));
const percentKept = (pages) =>
  100 - (100 * total(pages, ({ lost }) => lost.length)) / total(pages, ({ words }) => words);

const pagesRow = {
  id: 'tokens',
  lacks: (pages) => (pages.size ? undefined : 'saved pages'),
  async measure(bench) {
    await bench.field.closeAll();
    const count = await tokenCounter();
    // Nothing here is timed, so everyone reads at once.
    const visibleTexts = readAll(bench, bareChromium);
    const read = await Promise.all(
      bench.field.tools.map(async (tool) => [
        tool.id,
        await cellOf(pageFigures(readAll(bench, tool), visibleTexts, count)),
      ]),
    );
    const cells = (figure) =>
      Object.fromEntries(
        read.map(([id, cell]) => [id, cell.error ? cell : { value: figure(cell.value) }]),
      );
    return [
      {
        label: `tokens, ${bench.pages.size} real pages, whole`,
        cells: cells((pages) => total(pages, ({ whole }) => whole)),
        targets: [{ of: 'best', ratio: 0.5 }, { of: 'playwright' }],
        pages: Object.fromEntries(read.map(([id, cell]) => [id, cell.value])),
      },
      { label: "  words of Chromium's innerText kept", unit: '%', cells: cells(percentKept) },
      {
        label: '  by default, which only Glovebox caps',
        cells: cells((pages) => total(pages, ({ capped }) => capped)),
        targets: [{ of: 'best' }],
      },
      {
        label: '  the largest default result',
        cells: cells((pages) => Math.max(...pages.map(({ capped }) => capped))),
        targets: [{ max: 7000 }],
      },
    ];
  },
};

const toolsRow = {
  id: 'tools',
  async measure({ field }) {
    const count = await tokenCounter();
    const cells = {};
    for (const tool of field.tools) {
      const listed = field.warm(tool).then((driver) => driver.listTools());
      cells[tool.id] = await cellOf(listed.then((tools) => count(JSON.stringify(tools))));
    }
    const targets = [{ of: 'best', ratio: 0.6 }, { max: 2800 }];
    return [{ label: 'tokens, tools/list', cells, targets }];
  },
};

export const tokenRows = [pagesRow, toolsRow];
