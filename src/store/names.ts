import { Refusal } from '../model/refusal.ts';

/** The name of an account or a token is typed in shells and shown to the agent, so it is plain. */
export function checkName(name: string): void {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@-]{0,63}$/u.test(name)) return;
  throw new Refusal(
    'invalid_input',
    'A name has up to 64 letters, digits and the signs . _ @ -, and starts with a letter or digit.',
    'Choose a name such as work-mail.',
  );
}

/** A title made into a name that is not `taken`, and is no number, which would read as a row's. */
export function freeName(title: string, taken: ReadonlySet<string>): string {
  const words = title
    .toLowerCase()
    .normalize()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}._@]*/gu);
  const stem = Array.from(words?.join('-') ?? 'account')
    .slice(0, 56)
    .join('')
    .replace(/^\d+$/, 'account-$&');
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
  return name;
}
