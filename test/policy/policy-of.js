import { decideUrl } from '../../src/policy/decide.ts';
import { compilePolicy } from '../../src/policy/policy.ts';

export function policyOf(lists = {}) {
  return compilePolicy({
    allow: [],
    allowPrivate: [],
    allowAssets: [],
    dev: [],
    block: [],
    ...lists,
  });
}

/** A verdict in one word: its grant or its code. */
export function word(verdict) {
  return verdict.allowed ? verdict.grant : verdict.code;
}

export function outcome(lists, url) {
  return word(decideUrl(policyOf(lists), new URL(url)));
}

export function thrownBy(act) {
  try {
    act();
  } catch (error) {
    return error;
  }
}
