import { execFileSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Field } from './field.js';
import { peerVersions } from './install.js';
import { formatHeading, formatLine, judge } from './report.js';
import { readSavedPages } from './saved-pages.js';
import { startSite } from './site.js';
import { importSource } from './source.js';

function describeMachine(browser) {
  return {
    browser,
    chromium: execFileSync(browser, ['--version'], { encoding: 'utf8', stdio: 'pipe' }).trim(),
    node: process.version,
    cores: cpus().length,
    cpu: cpus()[0].model,
    load: loadavg()[0],
  };
}

async function measureRows(bench, { rows, contestants, data }) {
  const lines = [];
  for (const row of rows) {
    const lacking = row.lacks?.(bench.pages);
    if (lacking) {
      console.log(`${row.id}: skipped, as ${join(data, 'pages')} lacks ${lacking}; see --data`);
      continue;
    }
    for (const line of (await row.measure(bench)).map(judge)) {
      console.log(formatLine(line, contestants));
      lines.push({ row: row.id, ...line });
    }
  }
  return lines;
}

/** Prints each row as it is measured. False when Glovebox gave a stale answer or failed. */
export async function measure(options) {
  const { contestants, runs, json } = options;
  const scratch = await mkdtemp(join(tmpdir(), 'bench-'));
  const pages = await readSavedPages(options.data);
  const site = await startSite(pages);
  const source = await importSource(scratch);
  const browser = source.findBrowser(options.browser);
  const field = new Field(contestants, { browser, origin: site.origin, scratch });
  const cleanUp = async () => {
    await field.closeAll();
    site.close();
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  };
  // Daemons leave the terminal's process group, so Ctrl-C does not reach them.
  process.once('SIGINT', () => cleanUp().finally(() => process.exit(130)));

  try {
    const machine = describeMachine(browser);
    console.log(formatHeading(machine, options));
    const lines = await measureRows({ field, site, pages, runs, source }, options);
    const seconds = Math.round(process.uptime());
    console.log(`\nMeasured in ${seconds} s.`);
    const record = { machine, peers: peerVersions, runs, seconds, lines };
    if (json) await writeFile(json, `${JSON.stringify(record, null, 2)}\n`);
    return lines.every(({ cells }) => !cells.glovebox?.stale && !cells.glovebox?.error);
  } finally {
    await cleanUp();
  }
}
