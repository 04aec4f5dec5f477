// Times the loading of a million entries in each format, and what they add to a decision.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const RUNS = 3;
const PARTS = `
  export { LivePolicy } from './config/live-policy.ts';
  export { decideUrl } from './policy/decide.ts';`;
const FORMATS = [
  ['domains', 1e6, (name) => name],
  ['hosts file', 1e6, (name) => `0.0.0.0 ${name}`],
  ['||domain^', 1e6, (name) => `||${name}^`],
  ['*.domain', 1e6, (name) => `*.${name}`],
  ['.domain', 1e6, (name) => `.${name}`],
  ['URLs', 1e5, (name) => `https://${name}/files/setup.exe?id=7`],
  ['no list', 0],
];

function nameOf(index) {
  const word = (Math.imul(index, 2654435761) >>> 0).toString(36);
  return `${index % 3 ? '' : 'cdn.'}${word}-site.${['com', 'net', 'co.uk', 'xyz'][index % 4]}`;
}

function timed(act) {
  const [wall, cpu] = [performance.now(), process.cpuUsage()];
  const result = act();
  const { user, system } = process.cpuUsage(cpu);
  return { result, wall: performance.now() - wall, cpu: (user + system) / 1000 };
}

/** Runs in a process of its own, so that the load is as cold as a broker's. */
function sample(bundle, ...blocklist) {
  const { LivePolicy, decideUrl } = createRequire(import.meta.url)(bundle);
  const rules = { allow: ['*'], allowPrivate: [], allowAssets: [], dev: [], block: [] };
  const load = timed(() => new LivePolicy({ ...rules, blocklist }).current);
  const listed = new URL(`https://${nameOf(99_999)}/files/setup.exe?id=7`);
  if (decideUrl(load.result, listed).allowed !== (blocklist.length === 0)) {
    throw new Error('The verdict on a listed URL is wrong.');
  }
  const urls = Array.from({ length: 5e4 }, (_, at) => new URL(`https://www.${nameOf(2e6 + at)}/`));
  const decideAll = () => urls.forEach((url) => decideUrl(load.result, url));
  decideAll();
  return { wall: load.wall, cpu: load.cpu, decision: (timed(decideAll).cpu * 1000) / urls.length };
}

async function measure(scratch) {
  const bundle = join(scratch, 'source.cjs');
  await build({
    stdin: { contents: PARTS, resolveDir: fileURLToPath(new URL('../src', import.meta.url)) },
    outfile: bundle,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
  });
  const rows = {};
  for (const [format, entries, line] of FORMATS) {
    const files = line ? [join(scratch, 'list.txt')] : [];
    const lines = Array.from({ length: entries }, (_, index) => line(nameOf(index)));
    if (line) writeFileSync(files[0], lines.join('\n'));
    const samples = Array.from({ length: RUNS }, () =>
      JSON.parse(
        execFileSync(process.execPath, [fileURLToPath(import.meta.url), bundle, ...files]),
      ),
    );
    const median = (key) => samples.map((each) => each[key]).sort((a, b) => a - b)[RUNS >> 1];
    rows[format] = {
      entries,
      'load, ms': Math.round(median('wall')),
      'load, CPU ms': Math.round(median('cpu')),
      'decision, CPU µs': Number(median('decision').toFixed(1)),
    };
  }
  console.log(
    `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0]}`,
  );
  console.table(rows);
}

if (process.argv.length > 2) {
  console.log(JSON.stringify(sample(...process.argv.slice(2))));
} else {
  const scratch = mkdtempSync(join(tmpdir(), 'bench-'));
  await measure(scratch).finally(() => rmSync(scratch, { recursive: true }));
}
