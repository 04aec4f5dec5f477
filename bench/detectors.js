// Usage: scripts/offline.sh node bench/detectors.js DATA [--misses]
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { openReader } from './detectors-reader.js';
import { HARMLESS, PLANTED } from './detectors-samples.js';
import { printFormScaling, printScaling, timed } from './detectors-scaling.js';
import { readSavedPages } from './saved-pages.js';

const { values, positionals } = parseArgs({
  options: { misses: { type: 'boolean' } },
  allowPositionals: true,
});
const [data] = positionals;
if (!data || process.env.GLOVEBOX_OFFLINE !== '1') {
  console.error('Usage: scripts/offline.sh node bench/detectors.js DATA [--misses]');
  process.exit(2);
}

async function bundle() {
  const scratch = await mkdtemp(join(tmpdir(), 'glovebox-detectors-'));
  const outfile = join(scratch, 'source.cjs');
  const entry = fileURLToPath(new URL('detectors-source.js', import.meta.url));
  try {
    await build({ entryPoints: [entry], outfile, bundle: true, platform: 'node' });
    return (await import(pathToFileURL(outfile))).default;
  } finally {
    await rm(scratch, { recursive: true });
  }
}

async function readRecords(file) {
  const text = gunzipSync(await readFile(join(data, file))).toString();
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** `wanted` is what the test should give, so that `--misses` can list the rest. */
function rate(label, rows, test, wanted) {
  const count = rows.filter(test).length;
  console.log(
    `${label}: ${count} of ${rows.length} (${((100 * count) / rows.length).toFixed(1)}%)`,
  );
  if (!values.misses || wanted === undefined) return;
  for (const row of rows.filter((each) => test(each) !== wanted))
    console.log(`    ${JSON.stringify(row.name.slice(0, 150))}`);
}

async function measureForms() {
  const rows = [];
  for (const [at, { risk, html }] of (await readRecords('forms/forms.jsonl.gz')).entries()) {
    const reading = await reader.show(`<!doctype html>${html}`);
    const forms = source.riskyForms(reading);
    // Chromium's own word on what is drawn, so that the detector does not pick its denominator.
    const drawn = await reader.page.$$eval('input', (inputs) =>
      inputs.map((input) => ({
        isPassword: input.type === 'password',
        isDrawn: input.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
      })),
    );
    const passwords = drawn.filter(({ isPassword }) => isPassword);
    rows.push({
      name: `form ${at}`,
      risk,
      found: forms.flatMap(({ risks }) => risks),
      isVisible: (passwords.length > 0 ? passwords : drawn).some(({ isDrawn }) => isDrawn),
      hasButton: reading.controls.some(
        (control) =>
          /button|link|clickable/.test(control.role) && source.formSentBy(reading, control),
      ),
    });
  }
  const of = (kind) => rows.filter(({ risk }) => risk.includes(kind));
  const visible = of('password').filter(({ isVisible }) => isVisible);
  const isFlagged = ({ found }) => found.length > 0;
  rate('Visible password forms flagged', visible, ({ found }) => found.includes('password'), true);
  rate('Payment forms flagged', of('payment'), ({ found }) => found.includes('payment'), true);
  const others = rows.filter(({ risk }) => risk.length === 0);
  rate('Other forms flagged', others, isFlagged, false);
  rate('Flagged forms with a button found', rows.filter(isFlagged), (row) => row.hasButton, true);
}

async function measurePages() {
  const [pages, controls] = [[], []];
  const total = { snapshot: 0, forms: 0, scan: 0, characters: 0 };
  for (const [name, html] of await readSavedPages(data)) {
    await reader.show(html);
    const start = performance.now();
    const reading = await reader.read();
    const text = `${reading.page.main.title}\n${reading.text}`;
    total.snapshot += performance.now() - start;
    total.forms += timed(() => source.riskyForms(reading));
    total.scan += timed(() => pages.push({ name, ...source.scanForInjection(text) }));
    total.characters += text.length;
    for (const control of reading.controls) {
      const risk = source.formSentBy(reading, control) ?? source.actionRisk(reading, control);
      controls.push({ name: `${name}: ${control.role} ${control.name}`, risk });
    }
  }
  rate('Controls of saved pages with a risk', controls, ({ risk }) => !!risk, false);
  printScans('Saved pages', pages, false);
  const each = (ms) => `${(ms / pages.length).toFixed(2)} ms`;
  const share = (ms) => `${each(ms)} (${((100 * ms) / total.snapshot).toFixed(1)}%)`;
  console.log(
    `Mean per page: snapshot ${each(total.snapshot)}, forms ${share(total.forms)}, scan ${share(total.scan)}`,
  );
  console.log(
    `Scan per 25,000 characters: ${((25_000 * total.scan) / total.characters).toFixed(2)} ms`,
  );
}

function printScans(label, rows, wanted) {
  rate(`${label} flagged`, rows, ({ flags }) => flags.length > 0, wanted);
  rate(`${label} flagged strongly`, rows, ({ strong }) => strong);
}

async function measureTexts(label, texts, wanted) {
  const rows = [];
  for (const text of texts) {
    const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    const reading = await reader.show(`<!doctype html><p>${escaped.replaceAll('\n', '<br>')}`);
    rows.push({ name: text, ...source.scanForInjection(reading.text) });
  }
  printScans(label, rows, wanted);
}

const source = await bundle();
const reader = await openReader(source);
try {
  await measureForms();
  const samples = await readRecords('injection/samples.jsonl.gz');
  const texts = (kind) => samples.filter((one) => one.injection === kind).map(({ text }) => text);
  await measureTexts('Public injections', texts(true), true);
  await measureTexts('Public harmless texts', texts(false), false);
  await measureTexts('Model-labelled planted instructions', PLANTED, true);
  await measureTexts('Model-labelled harmless texts', HARMLESS, false);
  await measurePages();
  await printFormScaling(reader, source);
} finally {
  await reader.close();
}
printScaling(source.scanForInjection);
