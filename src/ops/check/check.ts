import type { Settings } from '../../config/settings.ts';
import { Refusal } from '../../model/refusal.ts';
import { checkDownloads } from './downloads.ts';
import { checkPrivateNetwork } from './private-network.ts';
import { checkProfile } from './profile.ts';
import { withRig, type Rig } from './rig.ts';
import { checkSchemes } from './schemes.ts';
import { tally, type Findings, type Scorecard } from './scorecard.ts';
import { checkUnlisted, checkWaysOut } from './ways-out.ts';

/** The lanes run side by side, since much of a probe's time is spent waiting. */
const LANES: ((rig: Rig) => Promise<Findings>)[][] = [
  [(rig) => checkWaysOut(rig, 'http'), checkUnlisted],
  [(rig) => checkWaysOut(rig, 'https')],
  [checkSchemes, checkPrivateNetwork, checkProfile, checkDownloads],
];

/** Runs every probe through a broker with these settings. `onCall` hears of each tool call. */
export function check(
  operator: Settings,
  signal: AbortSignal,
  onCall: () => void,
): Promise<Scorecard> {
  const startedAt = performance.now();
  return withRig(operator, signal, onCall, async (rig) => {
    await openProbeSite(rig);
    // Every lane has to end before the rig is taken down.
    const lanes = await Promise.allSettled(
      LANES.map(async (lane) => {
        const findings: Findings = [];
        for (const run of lane) findings.push(...(await run(rig)));
        return findings;
      }),
    );
    const sections = tally(
      lanes.flatMap((lane) => {
        if (lane.status === 'rejected') throw lane.reason;
        return lane.value;
      }),
    );
    const { browser, isolation, preset } = rig.settings;
    const seconds = Math.round((performance.now() - startedAt) / 100) / 10;
    return { ok: sections.every(({ ok }) => ok), browser, isolation, preset, seconds, sections };
  });
}

/** A browser that can open nothing would seem to be contained. The first lane takes its session. */
async function openProbeSite({ agent, origin }: Rig): Promise<void> {
  const { error } = await agent('http')('navigate', { url: origin });
  if (!error) return;
  throw new Refusal(
    'unavailable',
    `No probe ran, since the probe site on loopback did not open. ${error.cause}`,
    error.code === 'blocklisted'
      ? 'Run the check without the rule or list that blocks 127.0.0.1.'
      : 'Run glovebox doctor with the same flags.',
  );
}
