import { loadSettings } from '../config/load.ts';
import { doctor } from '../ops/doctor.ts';
import { setup } from '../ops/setup.ts';
import { explain } from '../policy/explain.ts';
import { compilePolicy } from '../policy/policy.ts';
import type { NamedPolicy } from '../rpc/agent-requests.ts';
import { EXIT, print } from './output.ts';

export async function runSetup({ flags, cwd }: NamedPolicy, dryRun: boolean): Promise<void> {
  const { browser, isolation } = loadSettings(flags, cwd);
  finish(await setup({ browser, isolation, dryRun }, print));
}

export async function runDoctor({ flags, cwd }: NamedPolicy): Promise<void> {
  finish(await doctor(loadSettings(flags, cwd), print));
}

export function runExplain({ flags, cwd }: NamedPolicy, url: string): void {
  const { allowed, text } = explain(compilePolicy(loadSettings(flags, cwd)), url);
  print(text);
  finish(allowed);
}

function finish(succeeded: boolean): void {
  process.exitCode = succeeded ? EXIT.done : EXIT.failed;
}
