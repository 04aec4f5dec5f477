#!/usr/bin/env node
import { CommanderError } from 'commander';
import { asRefusal } from '../rpc/wire.ts';
import type { Manifest } from './manifest.ts';
import { EXIT, exitStatus, printError } from './output.ts';
import { createProgram } from './program.ts';

/** Filled in by scripts/build.js. */
declare const GLOVEBOX_MANIFEST: Manifest;

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

// Declaring all of the verbs takes longer than a call to a warm broker does.
const named = GLOVEBOX_MANIFEST.tools.filter(({ verb }) => verb === process.argv[2]);
const manifest = named.length > 0 ? { ...GLOVEBOX_MANIFEST, tools: named } : GLOVEBOX_MANIFEST;

createProgram(manifest).parseAsync().catch(report);

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    return;
  }
  const { code, message, next } = asRefusal(error);
  printError(`${code}: ${message}\n${next}`);
  process.exitCode = exitStatus(code);
}
