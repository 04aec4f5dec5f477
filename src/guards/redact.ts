const REDACTED = '[redacted]';
const CREDENTIAL_NAMES =
  'code|(?:[a-z]{1,16}[_-]?){0,2}(?:token|secret|password|signature|credential)|passwd|pwd|otp|jwt|sig|' +
  'api[_-]?key|auth|authorization|auth[_-]?code|code_verifier|ticket|assertion|' +
  'saml(?:response|art)|(?:j|php)?sess(?:ion)?[_-]?id';
// Also inside an encoded address, such as the value of `next` or `redirect_uri`.
const CREDENTIAL = new RegExp(
  `([?&#;](?:${CREDENTIAL_NAMES})=)[^&#\\s"'<>]+|(%(?:3F|26|23)(?:${CREDENTIAL_NAMES})%3D)(?:(?!%26)[^&#\\s"'<>])+`,
  'gi',
);
const USERINFO = /\b((?:https?|wss?|ftp):\/\/)[^\s/?#"'<>]{1,512}@/gi;

/** Takes sign-in codes, tokens and userinfo out of every address in a text. */
export function redactAddresses(text: string): string {
  if (text.includes('@')) text = text.replace(USERINFO, `$1${REDACTED}@`);
  return text.includes('=') || text.includes('%')
    ? text.replace(CREDENTIAL, `$1$2${REDACTED}`)
    : text;
}

// A shorter secret is too likely to be part of an ordinary word.
const MIN_ECHO_LENGTH = 6;
const MAX_FIELDS = 200;

/** The values that a session's password fields hold, so that echoes of them can be taken out. */
export class Secrets {
  readonly #byField = new Map<string, string>();
  #spellings: string[] = [];

  /** A field stays secret once it was, as when "show password" changes its type. */
  isField(field: string): boolean {
    return this.#byField.has(field);
  }

  isValue(value: string): boolean {
    return value !== '' && [...this.#byField.values()].includes(value);
  }

  remember(field: string, value: string): void {
    const known = this.#byField.get(field);
    if (known !== undefined && (value === '' || value === known)) return;
    this.#byField.set(field, value);
    if (this.#byField.size > MAX_FIELDS) this.#byField.delete(this.#byField.keys().next().value!);
    const values = [...this.#byField.values()].filter(({ length }) => length >= MIN_ECHO_LENGTH);
    this.#spellings = [...new Set(values.flatMap(spellings))].toSorted(
      (a, b) => b.length - a.length,
    );
  }

  redact(text: string): string {
    for (const secret of this.#spellings) text = text.replaceAll(secret, REDACTED);
    return redactAddresses(text);
  }
}

/** As typed, and as an address, a form or JSON would carry it. */
function spellings(value: string): string[] {
  const inForm = new URLSearchParams({ v: value }).toString().slice(2);
  const inJson = JSON.stringify(value).slice(1, -1);
  return [value, encodeURIComponent(value.toWellFormed()), inForm, inJson];
}
