import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { parse } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { brokerLog, openBrokerLog } from './broker-log.ts';
import type { Plan } from './host.ts';
import { fromWire, type WireRefusal } from './wire.ts';

const START_TIMEOUT_MS = 30_000;

/** What a background broker tells its starter: nothing, once someone serves the address. */
export interface StartReport {
  refusal?: WireRefusal;
}

/** Starts a broker that outlives this process. `command` is the script to run, and its arguments. */
export async function launch(command: string[], plan: Plan): Promise<void> {
  const log = openBrokerLog();
  const child = spawn(process.execPath, command, {
    // In the caller's folder it would keep that from being unmounted or, on Windows, removed.
    cwd: parse(process.execPath).root,
    detached: true,
    windowsHide: true,
    // An inherited pipe would keep `$(glovebox …)` waiting until the broker exits.
    stdio: ['ignore', 'ignore', log ?? 'ignore', 'ipc'],
  });
  if (log !== undefined) closeSync(log);
  const timer = setTimeout(() => child.kill('SIGKILL'), START_TIMEOUT_MS);
  try {
    const { refusal } = await new Promise<StartReport>((resolve, reject) => {
      child.on('message', resolve);
      child.on('error', (error) => reject(didNotStart(error.message)));
      child.on('close', (code, signal) => reject(didNotStart(`it ended with ${signal ?? code}`)));
      // Not as arguments, which any user can read: a proxy's address may hold a password.
      child.send(plan);
    });
    if (refusal) throw fromWire(refusal);
  } finally {
    clearTimeout(timer);
    if (child.connected) child.disconnect();
    child.unref();
  }
}

function didNotStart(cause: string): Refusal {
  return new Refusal(
    'unavailable',
    `The broker did not start: ${cause}.`,
    `Try again. If it keeps happening, ask the operator to read ${brokerLog()}.`,
  );
}
