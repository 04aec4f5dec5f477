import { costOf, isUsualPair } from './token-costs.ts';

/**
 * An estimate of o200k tokens that errs high. The real tokenizer takes longer to load than a
 * browser takes to start. Counting stops at `limit`; `end` is the index that it reached.
 */
export function measure(text: string, limit = Infinity): { tokens: number; end: number } {
  let tokens = 0;
  let kind = '';
  let run = 0;
  let end = 0;
  for (; end < text.length && tokens < limit; end++) {
    const code = text.charCodeAt(end);
    const before = kind;
    kind = kindOf(code);
    const continues = kind === before || (kind === 'lower' && before === 'upper' && run === 1);
    run = continues ? run + 1 : 1;
    if (kind === 'lower' || kind === 'upper') {
      // Short words are one token; long ones, capitals and unusual pairs of letters break into more.
      if (!continues) tokens += 1;
      else if (!isUsualPair(text.charCodeAt(end - 1), code)) tokens += 0.75;
      else if (kind === 'upper' || run > 10) tokens += 0.45;
      else if (run > 3) tokens += 0.23;
    } else if (kind === 'digit') {
      if (run % 3 === 1) tokens += run === 1 && before === 'space' ? 2 : 1;
    } else if (kind === 'space') {
      if (run === 2) tokens += 1;
      else if (run > 2) tokens += 0.1;
    } else if (kind === 'mark') {
      tokens += run === 1 ? 1 : 0.65;
    } else {
      tokens +=
        Math.max(costOf(code), run === 1 ? 1 : 0) +
        (before === 'space' && costOf(code) > 1 ? 0.7 : 0);
    }
  }
  return { tokens, end };
}

function kindOf(code: number): string {
  if (code >= 0x80) return 'other';
  if (code >= 97 && code <= 122) return 'lower';
  if (code >= 65 && code <= 90) return 'upper';
  if (code >= 48 && code <= 57) return 'digit';
  return code === 32 ? 'space' : 'mark';
}
