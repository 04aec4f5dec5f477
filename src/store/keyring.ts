import type * as Keyring from '@napi-rs/keyring';
import { Refusal } from '../model/refusal.ts';

// Named by a variable, so that the bundler leaves this native, optional package outside.
const PACKAGE = '@napi-rs/keyring';
const SERVICE = 'glovebox';
/** A locked keyring waits for a person, and a tool call cannot wait for ever. */
const ANSWER_MS = 30_000;

export async function readKeyring(name: string): Promise<string | undefined> {
  return (await inKeyring(name, (entry) => entry.getPassword())) ?? undefined;
}

export function writeKeyring(name: string, secret: string): Promise<void> {
  return inKeyring(name, (entry) => entry.setPassword(secret));
}

async function inKeyring<T>(
  name: string,
  use: (entry: Keyring.AsyncEntry) => Promise<T>,
): Promise<T> {
  const { AsyncEntry }: typeof Keyring = await import(PACKAGE).catch(() => {
    throw unusable(`the optional package ${PACKAGE} is not installed for this platform`);
  });
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('no answer; it may be locked')), ANSWER_MS);
  });
  try {
    // Left to choose, the library falls back to the kernel's keyring, which a reboot empties.
    const entry = new AsyncEntry(SERVICE, name, { linux: { store: 'secret-service' } });
    return await Promise.race([use(entry), late]);
  } catch (error) {
    throw unusable((error as Error).message.split('\n')[0]!);
  } finally {
    clearTimeout(timer);
  }
}

function unusable(why: string): Refusal {
  return new Refusal(
    'unavailable',
    `The system keyring, which keeps the vault's key, cannot be used (${why}).`,
    'The operator must start or unlock it. A new vault can take its key from GLOVEBOX_VAULT_PASSPHRASE instead.',
  );
}
