import { Refusal } from '../model/refusal.ts';
import { hasExpired, Tokens } from '../store/tokens.ts';
import { columns } from './columns.ts';
import { parseMoment } from './moment.ts';
import { print } from './output.ts';

export async function add(name: string, options: { operator?: boolean; expires?: string }) {
  const expires =
    options.expires === undefined
      ? undefined
      : parseMoment('--expires', options.expires, 'from now');
  if (expires && expires.getTime() <= Date.now()) {
    throw new Refusal(
      'invalid_input',
      `--expires ${options.expires} is not in the future.`,
      'Give a later time, or leave it out for a token that does not expire.',
    );
  }
  print(await new Tokens().add(name, { operator: options.operator, expires }));
}

export function list({ json }: { json?: boolean }): void {
  const tokens = new Tokens().list();
  if (json) return print(JSON.stringify(tokens));
  if (tokens.length === 0) return print('There are no tokens.');
  const rows = tokens.map((token) => [
    token.name,
    token.operator ? 'operator' : 'agent',
    token.created_at,
    `${token.expires_at ?? 'never'}${hasExpired(token) ? ' (expired)' : ''}`,
  ]);
  print(columns([['NAME', 'FOR', 'CREATED', 'EXPIRES'], ...rows]));
}

export async function remove(name: string): Promise<void> {
  if (await new Tokens().remove(name)) return print(`Removed ${name}.`);
  throw new Refusal('not_found', `There is no token named ${name}.`, 'See glovebox token list.');
}
