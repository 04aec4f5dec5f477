import { userInfo } from 'node:os';
import type { Replies } from '../rpc/brokers.ts';
import { printError } from './output.ts';

/** The operator's name in answers and in the audit log. */
export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return `uid ${process.getuid?.()}`;
  }
}

/** What the brokers answered. Those that did not are named on stderr. */
export function resultsOf<Result>({ results, failures }: Replies<Result>): Result[] {
  for (const { code, message, next } of failures) printError(`${code}: ${message}\n${next}`);
  return results;
}
