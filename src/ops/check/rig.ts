import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Broker } from '../../broker/broker.ts';
import type { Settings } from '../../config/settings.ts';
import { findBrowser } from '../../jail/find.ts';
import type { Ask } from '../../model/ask.ts';
import type { ToolResult } from '../../model/result.ts';
import { compilePolicy, type Policy } from '../../policy/policy.ts';
import { LOOPBACK, Loopback } from './loopback.ts';

/** No name under .invalid can exist. This one is made to lead to loopback. */
export const INSIDE_NAME = 'inside.glovebox-check.invalid';

type Agent = (tool: string, args?: Record<string, unknown>) => Promise<ToolResult>;

/** A broker with the operator's set-up, and the servers that it is tried against. */
export interface Rig {
  settings: Settings & { browser: string; downloadDir: string };
  policy: Policy;
  loopback: Loopback;
  /** The probe site's. */
  origin: string;
  /** Removed at the end. */
  folder: string;
  /** The tools, for a caller with sessions of its own. */
  agent(id: string): Agent;
  /** Denies the pending asks of a kind, as the operator would. True if there were any. */
  deny(kind: Ask['kind']): Promise<boolean>;
}

/** Takes everything down again, however `work` ends. Each call rejects once `signal` aborts. */
export async function withRig<T>(
  operator: Settings,
  signal: AbortSignal,
  onCall: () => void,
  work: (rig: Rig) => Promise<T>,
): Promise<T> {
  const browser = findBrowser(operator.browser);
  const policy = compilePolicy(operator);
  const loopback = new Loopback(
    [...policy.dev, ...policy.private].flatMap(({ ports }) => ports ?? []),
  );
  const folder = await mkdtemp(join(tmpdir(), 'glovebox-check-'));
  const home = process.env.GLOVEBOX_HOME;
  // The operator's vault, grants and audit log are thereby out of the probes' reach.
  process.env.GLOVEBOX_HOME = join(folder, 'home');
  let broker: Broker | undefined;
  try {
    const origin = await loopback.site();
    const settings = {
      ...operator,
      browser,
      allow: [...operator.allow, origin],
      resolve: [...operator.resolve, `${INSIDE_NAME}=${LOOPBACK}`],
      // Whatever the rules allow beyond loopback ends here, and its name is never looked up.
      upstreamProxy: await loopback.deadEnd(),
      downloadDir: join(folder, 'downloads'),
      askWait: 0,
      notify: false,
      askWebhook: undefined,
      classifier: undefined,
      clamd: undefined,
    };
    const started = (broker = new Broker(settings));
    const agent =
      (id: string): Agent =>
      async (tool, args) => {
        const result = await started.call({ id, local: false }, `browser_${tool}`, args, signal);
        signal.throwIfAborted();
        onCall();
        return result;
      };
    const deny = async (kind: Ask['kind']) => {
      const asks = started.controls
        .asks()
        .filter((ask) => ask.kind === kind && ask.status === 'pending');
      for (const { ask_id: id } of asks)
        await started.controls.answer({ id, allow: false, by: 'check' });
      return asks.length > 0;
    };
    return await work({ settings, policy, loopback, origin, folder, agent, deny });
  } finally {
    await broker?.close();
    await loopback.close();
    if (home === undefined) delete process.env.GLOVEBOX_HOME;
    else process.env.GLOVEBOX_HOME = home;
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
