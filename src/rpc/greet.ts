import { isDeepStrictEqual } from 'node:util';
import { describeDifference, loadSettings } from '../config/load.ts';
import type { Settings } from '../config/settings.ts';
import type { Greeting, NamedPolicy } from './agent-requests.ts';
import { asRefusal } from './wire.ts';

/** What a broker was started from. */
export interface Origin {
  build: string;
  named: NamedPolicy;
  settings: Settings;
}

/** Says whether this broker is the one that a caller means. It never changes the broker. */
export function greet(
  origin: Origin,
  hello: { build: string; named?: unknown; settings?: unknown },
): Greeting {
  if (hello.build !== origin.build) return { status: 'other_build' };

  const sameFlags = hello.named === undefined || isDeepStrictEqual(hello.named, origin.named);
  if (!sameFlags && hello.settings === undefined) return { status: 'send_settings' };

  const differences = sameFlags
    ? editsSince(origin)
    : describeDifference(origin.settings, hello.settings as Settings);
  if (differences.length === 0) return { status: 'joined' };
  return { status: 'other_policy', edited: sameFlags, differences };
}

/** The same flags mean another policy once the user's config or a `--policy` file has changed. */
function editsSince({ named, settings }: Origin): string[] {
  try {
    return describeDifference(settings, loadSettings(named.flags, named.cwd));
  } catch (error) {
    return [`it no longer loads: ${asRefusal(error).message}`];
  }
}
