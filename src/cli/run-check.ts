import { loadSettings } from '../config/load.ts';
import { Refusal } from '../model/refusal.ts';
import { check } from '../ops/check/check.ts';
import { showScorecard } from '../ops/check/scorecard.ts';
import type { NamedPolicy } from '../rpc/agent-requests.ts';
import { EXIT, print } from './output.ts';
import { terminationSignal } from './signals.ts';

const CALLS_PER_DOT = 8;

export async function runCheck({ flags, cwd }: NamedPolicy, json: boolean): Promise<void> {
  const settings = loadSettings(flags, cwd);
  const stop = terminationSignal();
  let calls = 0;
  const onCall = () => {
    if (calls === 0) process.stderr.write('Probing on loopback ');
    if (calls++ % CALLS_PER_DOT === 0) process.stderr.write('.');
  };
  const scorecard = await check(settings, stop, onCall)
    .catch((error: unknown) => {
      throw stop.aborted
        ? new Refusal('cancelled', 'The check was stopped.', 'Run it again for a result.')
        : error;
    })
    .finally(() => calls > 0 && process.stderr.write('\n'));
  print(json ? JSON.stringify(scorecard, undefined, 2) : showScorecard(scorecard));
  process.exitCode = scorecard.ok ? EXIT.done : EXIT.failed;
}
