import { statSync } from 'node:fs';
import type { Blocklist } from '../policy/blocklist.ts';
import { compilePolicy, type Policy, type PolicySource } from '../policy/policy.ts';
import { readBlocklistFile } from './blocklist-file.ts';
import type { Settings } from './settings.ts';

const pollMs = 250;

interface Watched {
  file: string;
  list: Blocklist;
  /** The file's version when it was last read, well or not. */
  read: string;
  /** Its version at the last look. */
  seen: string;
}

/** The policy of some settings, kept in step with their blocklist files. It keeps no process alive. */
export class LivePolicy {
  readonly #watched: Watched[];
  readonly #listeners = new Set<(policy: Policy) => void>();
  readonly #timer?: NodeJS.Timeout;
  #current: Policy;

  /** Throws `invalid_policy` for a list that is missing or is not a list. */
  constructor(settings: PolicySource & Pick<Settings, 'blocklist'>) {
    this.#watched = settings.blocklist.map((file) => {
      const version = versionOf(file);
      const { list, isEmpty, notes } = readBlocklistFile(file);
      notes.forEach(warn);
      if (isEmpty) warn(`${file} has no entries, so it blocks nothing yet.`);
      return { file, list, read: version, seen: version };
    });
    this.#current = compilePolicy(settings, this.#lists());
    // Polling sees what a watcher misses: a swapped link, a folder made anew, a network mount.
    if (this.#watched.length > 0) this.#timer = setInterval(() => this.#look(), pollMs).unref();
  }

  get current(): Policy {
    return this.#current;
  }

  /** Calls the listener after each reload, until the function that it returns is called. */
  onChange(listener: (policy: Policy) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#listeners.clear();
  }

  #lists(): Blocklist[] {
    return this.#watched.map(({ list }) => list);
  }

  #look(): void {
    if (this.#watched.filter(refresh).length === 0) return;
    this.#current = { ...this.#current, blocklists: this.#lists() };
    for (const listener of this.#listeners) listener(this.#current);
  }
}

/** Whether the file gave a new list. */
function refresh(watched: Watched): boolean {
  const { file, seen } = watched;
  watched.seen = versionOf(file);
  // A file that is still being written is left until it has rested for one look.
  if (watched.seen !== seen || seen === watched.read) return false;
  watched.read = seen;
  let cause = `${file} has no entries.`;
  try {
    const { list, isEmpty, notes } = readBlocklistFile(file);
    notes.forEach(warn);
    if (!isEmpty) {
      watched.list = list;
      return true;
    }
  } catch (error) {
    cause = (error as Error).message;
  }
  warn(`${cause} The last good list stays in force.`);
  return false;
}

function versionOf(file: string): string {
  try {
    const { dev, ino, size, mtimeMs, ctimeMs } = statSync(file);
    return [dev, ino, size, mtimeMs, ctimeMs].join();
  } catch {
    // Reading it will name the cause.
    return 'unreadable';
  }
}

function warn(text: string): void {
  process.stderr.write(`glovebox: ${text}\n`);
}
