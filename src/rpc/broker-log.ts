import { copyFileSync, mkdirSync, openSync, statSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gloveboxPaths } from '../config/paths.ts';

const MAX_BYTES = 1024 * 1024;
const CHECK_MS = 5000;

/** The stderr of every background broker. */
export function brokerLog(): string {
  return join(gloveboxPaths().state, 'broker.log');
}

/** A descriptor to append to, or nothing: a log that cannot be written must not stop browsing. */
export function openBrokerLog(): number | undefined {
  const file = brokerLog();
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    return openSync(file, 'a', 0o600);
  } catch {
    return undefined;
  }
}

/** Moves a full log's text to `broker.log.1`. It is emptied in place, since brokers hold it open. */
export function keepBrokerLogSmall(): void {
  const file = brokerLog();
  function rotate(): void {
    try {
      if (statSync(file).size <= MAX_BYTES) return;
      copyFileSync(file, `${file}.1`);
      truncateSync(file);
    } catch {
      // The only place to report this is the log.
    }
  }
  rotate();
  setInterval(rotate, CHECK_MS).unref();
}
