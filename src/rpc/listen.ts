import { once } from 'node:events';
import { chmod, rm } from 'node:fs/promises';
import type { Server } from 'node:net';
import { lock } from 'proper-lockfile';
import { socketRefusal, type Address } from './address.ts';
import { Connection } from './connection.ts';

/** The lock is held for milliseconds, so one this old was left by a killed process. */
const STALE_LOCK_MS = 5000;

/** Makes `server` listen at `address`. False when a live broker already does. */
export async function listen(server: Server, address: Address): Promise<boolean> {
  // Without the lock, two brokers could both find the socket dead, and one remove the other's.
  const unlock = await lock(address.lock, {
    lockfilePath: address.lock,
    realpath: false,
    stale: STALE_LOCK_MS,
    retries: { retries: (2 * STALE_LOCK_MS) / 25, factor: 1, minTimeout: 25 },
  }).catch((error: unknown) => {
    throw socketRefusal(address.socket, error);
  });
  try {
    const rival = await Connection.open(address.socket);
    rival?.close();
    if (!rival) await take(server, address.socket);
    return !rival;
  } finally {
    await unlock();
  }
}

async function take(server: Server, socket: string): Promise<void> {
  const isFile = process.platform !== 'win32';
  try {
    if (isFile) await rm(socket, { force: true });
    await once(server.listen(socket), 'listening');
    if (isFile) await chmod(socket, 0o600);
  } catch (error) {
    throw socketRefusal(socket, error);
  }
}
