import { failure } from '../broker/render.ts';
import type { Plan } from '../rpc/host.ts';
import { joinBroker, type AgentConnection } from '../rpc/join.ts';
import { workspaceOf } from '../rpc/project.ts';
import { asRefusal } from '../rpc/wire.ts';
import type { Backend } from './server.ts';

/** The project's running broker. It may start after this client does, and may be restarted. */
export function runningBroker(plan: Plan): Backend {
  const join = () => joinBroker(plan, { ownSessions: true });
  let latest: Promise<AgentConnection> | undefined;

  /** Chained, so that calls made together share one connection, and with it their sessions. */
  function connection(): Promise<AgentConnection> {
    latest = latest?.then((open) => (open.closed ? join() : open), join) ?? join();
    return latest;
  }

  return {
    needsRoot: workspaceOf(plan.project) === undefined,
    async call(tool, args, signal, root) {
      try {
        const call = { tool, args, cwd: root ?? plan.named.cwd, root };
        return await (await connection()).request('call', call, signal);
      } catch (error) {
        return failure(asRefusal(error));
      }
    },
    // The broker ends this client's sessions when the exit closes the connection.
    close: async () => {},
  };
}
