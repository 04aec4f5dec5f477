const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;
const AMOUNT = /^\D{0,3}[\d,]+(?:\.\d+)?\D{0,3}$/;
const COUNTRY_CODE = /^\+\d{1,3}[ (-]/;
// A sign, an at, a decimal comma, and a dot, unless dots part the groups of a date or a phone number.
const TELLING_MARKS = /^-(?=\d)|@|,(?=\d\d?$)|\./g;
const DOTTED_GROUPS = /^\d+(?:\.\d+){2,}$/;

function bare(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}\p{So}]/gu, '');
}

function tellingMarks(text: string): number {
  return DOTTED_GROUPS.test(text) ? 0 : (text.match(TELLING_MARKS)?.length ?? 0);
}

/** Whether only spacing, punctuation or letter case differ, as when a mask lays out a phone number. */
export function isReformatted(wanted: string, held: string, isDate: boolean): boolean {
  if (isDate) return bare(wanted.replace(' ', 'T')).padEnd(17, '0') === bare(held).padEnd(17, '0');
  if (PLAIN_NUMBER.test(wanted) && AMOUNT.test(held))
    return Number(wanted) === Number(held.replace(/[^\d.-]/g, ''));
  if (tellingMarks(held) < tellingMarks(wanted)) return false;
  if (bare(wanted) === '') return wanted === '' && bare(held) === '';
  // A phone mask may add its own country code.
  return [held, held.replace(COUNTRY_CODE, '')].some((text) => bare(text) === bare(wanted));
}
