import type { Operation } from './operation.ts';
import { gone } from './pipe.ts';
import type { Tab } from './tab.ts';

/** Runs `work` while no frame of the tab can run script, and so none can take the focus. */
export async function withoutScript<T>(
  op: Operation,
  tab: Tab,
  work: () => Promise<T>,
): Promise<T> {
  const frames = [...tab.frames];
  const set = (value: boolean) =>
    frames.map(({ cdp }) => cdp.send('Emulation.setScriptExecutionDisabled', { value }));
  try {
    await tab.answered(op, op.race(Promise.all(set(true))));
    return await work();
  } finally {
    // This must happen even when the call has failed.
    await Promise.race([
      Promise.all(set(false).map((reply) => reply.catch(gone))),
      op.sleep(1000).catch(() => {}),
    ]);
  }
}
