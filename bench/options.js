import { accessSync, constants } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError } from 'commander';
import { agentBrowser, agentBrowserStepwise } from './contestants/agent-browser.js';
import { devtools } from './contestants/devtools.js';
import { glovebox } from './contestants/glovebox.js';
import { playwright, playwrightWaiting } from './contestants/playwright.js';
import { actionRows } from './rows/actions.js';
import { overheadRows } from './rows/overhead.js';
import { readingRows } from './rows/reading.js';
import { sessionRows } from './rows/sessions.js';
import { tokenRows } from './rows/tokens.js';

const CONTESTANTS = [
  glovebox,
  playwright,
  playwrightWaiting,
  devtools,
  agentBrowser,
  agentBrowserStepwise,
];
// Tokens come last: the tokenizer's tables would slow every later fork of this process.
const ROWS = [...actionRows, ...readingRows, ...sessionRows, ...overheadRows, ...tokenRows];

const ids = (choices) => choices.map(({ id }) => id).join(', ');

const someOf = (choices) => (list) => {
  const wanted = list.split(',').map((id) => id.trim());
  const unknown = wanted.find((id) => !choices.some((choice) => choice.id === id));
  if (unknown !== undefined) throw new InvalidArgumentError(`Choose from ${ids(choices)}.`);
  return choices.filter(({ id }) => wanted.includes(id));
};

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

/** Checked first, so that a typing mistake does not cost a whole run's figures. */
function writable(path) {
  try {
    accessSync(dirname(resolve(path)), constants.W_OK);
  } catch {
    throw new InvalidArgumentError('Its folder is missing or cannot be written to.');
  }
  return path;
}

function program(path) {
  try {
    accessSync(path, constants.X_OK);
  } catch {
    throw new InvalidArgumentError('It is not a program.');
  }
  return resolve(path);
}

export function readOptions() {
  const { data, rows, only, runs, json, browser } = new Command('npm run bench --')
    .description('Measures Glovebox beside its peers, in one run on one Chromium. Linux only.')
    .option('--data <dir>', 'a folder with pages/*.html.gz (default: ../shared/data)')
    .option('--rows <ids>', `some of: ${ids(ROWS)}`, someOf(ROWS))
    .option('--only <ids>', `some of: ${ids(CONTESTANTS)}`, someOf(CONTESTANTS))
    .option('--runs <n>', 'timed samples for each figure', count, 5)
    .option('--json <file>', 'also write every sample to this file', writable)
    .option('--browser <path>', 'the Chromium to use (default: as Glovebox finds it)', program)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse()
    .opts();
  return {
    data: data ?? fileURLToPath(new URL('../../shared/data', import.meta.url)),
    rows: rows ?? ROWS,
    contestants: only ?? CONTESTANTS,
    runs,
    json,
    browser,
  };
}
