import { Refusal } from '../model/refusal.ts';
import { Grants } from '../store/grants.ts';
import { requireOrigin } from '../store/origin.ts';
import { columns } from './columns.ts';
import { print } from './output.ts';

export function list({ json }: { json?: boolean }): void {
  const grants = new Grants().read();
  if (json) return print(JSON.stringify(grants));
  if (grants.length === 0) return print('There are no saved grants.');
  const rows = grants.map((grant) => [
    grant.origin,
    grant.kind,
    grant.granted_by,
    grant.granted_at,
  ]);
  print(columns([['ORIGIN', 'KIND', 'BY', 'AT'], ...rows]));
}

export async function remove(address: string): Promise<void> {
  const origin = requireOrigin(address);
  if (await new Grants().remove(origin)) return print(`Removed ${origin}.`);
  throw new Refusal('not_found', `There is no saved grant for ${origin}.`, 'See glovebox grants.');
}
