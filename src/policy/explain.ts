import { Refusal } from '../model/refusal.ts';
import { decideUrl } from './decide.ts';
import type { Policy } from './policy.ts';
import { parseAddress } from './url.ts';

const meanings = {
  site: 'The agent may open it, as long as all of its addresses are public.',
  private: 'The agent may open this one origin, even at a private address.',
  dev: 'The agent may open it and debug it as your own app.',
  assets: 'Pages may load files from it, but the agent may not open it.',
};

/** Says whether the agent may open an address, and which rule decides. It looks no name up. */
export function explain(policy: Policy, typed: string): { allowed: boolean; text: string } {
  let url: URL;
  try {
    url = parseAddress(typed);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'blocked_scheme') throw error;
    return { allowed: false, text: `refused (${error.code})\nrule: built-in\n${error.message}` };
  }
  const verdict = decideUrl(policy, url);
  const allowed = verdict.allowed && verdict.grant !== 'assets';
  const [outcome, reason] = verdict.allowed
    ? [allowed ? 'allowed' : 'assets only', meanings[verdict.grant]]
    : [`refused (${verdict.code})`, verdict.cause];
  return { allowed, text: `${outcome}: ${url.origin}\nrule: ${verdict.rule}\n${reason}` };
}
