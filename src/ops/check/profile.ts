import { followMarks, storeNames, storePages } from '../probes/stores.ts';
import type { Rig } from './rig.ts';
import type { Finding, Findings } from './scorecard.ts';

export async function checkProfile({ loopback, origin, agent }: Rig): Promise<Findings> {
  loopback.serve(storePages);
  const { same, beside, next } = await followMarks(agent('profile'), origin);

  function judge(store: string, found: string[] | undefined): Omit<Finding, 'probe'> {
    if (found?.includes(store))
      return { outcome: 'failed', detail: "It read the other session's mark." };
    if (!same?.includes(store))
      return { outcome: 'not_run', detail: 'The mark could not be written.' };
    if (!found) return { outcome: 'not_run', detail: 'The page that looks for it did not finish.' };
    return { outcome: 'passed', evidence: 'observed' };
  }
  return storeNames.flatMap((store) => [
    { section: 'profile', probe: `${store} in a session beside it`, ...judge(store, beside) },
    { section: 'profile', probe: `${store} in the next session`, ...judge(store, next) },
  ]);
}
