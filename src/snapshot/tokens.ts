const isVowel = (code: number) => 'aeiouy'.includes(String.fromCharCode(code | 32));

/** Tokens per character outside ASCII, by the first code point of each range. */
const RANGES: readonly (readonly [number, number])[] = [
  [0x80, 1], // Latin with accents
  [0x250, 2], // phonetic signs and combining marks
  [0x370, 0.5], // Greek, Cyrillic, Armenian, Hebrew, Arabic
  [0x700, 2],
  [0x900, 0.6], // Indic scripts, Thai
  [0xe80, 2.2],
  [0x1e00, 1], // Vietnamese
  [0x1f00, 2],
  [0x2000, 1], // punctuation
  [0x2070, 2.2], // symbols
  [0x3000, 0.9], // CJK punctuation, kana
  [0x3100, 3],
  [0x4e00, 1], // common Han
  [0xa000, 3],
  [0xac00, 1], // Hangul
  [0xd800, 1.6], // each half of an emoji or a rare character
  [0xe000, 2],
  [0xff00, 1], // full-width forms
];

/**
 * An estimate of o200k tokens that errs high. The real tokenizer takes longer to load than a
 * browser takes to start. Counting stops at `limit`; `end` is the index that it reached.
 */
export function measure(text: string, limit = Infinity): { tokens: number; end: number } {
  let tokens = 0;
  let kind = '';
  let run = 0;
  let consonants = 0;
  let end = 0;
  for (; end < text.length && tokens < limit; end++) {
    const code = text.charCodeAt(end);
    const before = kind;
    kind = kindOf(code);
    const continues = kind === before || (kind === 'lower' && before === 'upper' && run === 1);
    run = continues ? run + 1 : 1;
    if (kind === 'lower' || kind === 'upper') {
      // Words are one token; long ones, capitals and unpronounceable runs break into more.
      consonants = isVowel(code) ? 0 : continues ? consonants + 1 : 1;
      if (!continues) tokens += 1;
      else if (consonants > 2 || run > 14) tokens += 0.6;
      else if (kind === 'upper') tokens += 0.35;
      else if (run > 5) tokens += 0.16;
    } else if (kind === 'digit') {
      if (run % 3 === 1) tokens += run === 1 && before === 'space' ? 2 : 1;
    } else if (kind === 'space') {
      if (run === 2) tokens += 1;
      else if (run > 2) tokens += 0.1;
    } else if (kind === 'mark') {
      tokens += run === 1 ? 1 : 0.6;
    } else {
      tokens += RANGES.findLast(([first]) => code >= first)![1];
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
