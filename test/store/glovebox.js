import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll } from 'vitest';
import { bundling } from '../../scripts/bundle.js';
import { fixture } from './home.js';

/** The result turns a command line, whose words hold no spaces, into a command to run. */
export function useGlovebox() {
  let outdir;
  beforeAll(() => {
    outdir = mkdtempSync(join(tmpdir(), 'glovebox-program-'));
    symlinkSync(fixture('../../../node_modules'), join(outdir, 'node_modules'));
    return build({ ...bundling, entryPoints: [fixture('../program.js')], outdir });
  });
  afterAll(() => rmSync(outdir, { recursive: true }));
  return (line, ...more) => [
    process.execPath,
    join(outdir, 'program.mjs'),
    ...line.split(' '),
    ...more,
  ];
}
