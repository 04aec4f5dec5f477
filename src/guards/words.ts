// A name is told by its start, and the cut bounds the work on a hostile one.
const MAX_NAME = 200;

/** Lower-case words without accents, one space apart: `billing[cardNº]` is `billing card no`. */
export function plainWords(text: string, limit = MAX_NAME): string {
  return text
    .slice(0, limit)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{Sc}•*]+/gu, ' ')
    .trim();
}

/** The same for a name from code, whose words may run together in camel case. */
export function codeWords(text: string): string {
  return plainWords(text.slice(0, MAX_NAME).replace(/([a-z])([A-Z\d])/g, '$1 $2'));
}

/**
 * A pattern for plain words, from lists of alternatives. Those in Latin letters match whole words.
 * Those in other scripts match anywhere, since these inflect or have no spaces.
 */
export function anyOf(...lists: string[]): RegExp {
  return new RegExp(`(?<![a-z])(?:${lists.join('|')})(?![a-z])`, 'u');
}

/** A pattern that the whole name must match. */
export function exactly(...lists: string[]): RegExp {
  return new RegExp(`^(?:${lists.join('|')})$`, 'u');
}
