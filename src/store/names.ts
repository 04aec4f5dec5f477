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
