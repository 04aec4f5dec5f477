import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { z } from 'zod';
import type { Broker } from '../broker/broker.ts';
import type { Caller } from '../model/caller.ts';
import type { AgentRequests } from './agent-requests.ts';
import { answer, handler, type Handler } from './answer.ts';
import { greet, type Origin } from './greet.ts';
import type { Lifetime } from './lifetime.ts';

/** Each verb is a new process, so all of them are one caller: that is how they keep their page. */
const SHELL = 'shell';

const helloSchema = z.object({
  build: z.string(),
  ownSessions: z.boolean().default(false),
  named: z.unknown().optional(),
  settings: z.unknown().optional(),
});

const callSchema = z.object({
  tool: z.string(),
  args: z.unknown().optional(),
  cwd: z.string(),
  root: z.string().optional(),
});

export interface AgentDoor {
  broker: Broker;
  origin: Origin;
  lifetime: Lifetime;
  workspace: string | undefined;
}

/** Serves one connection to the agent door. */
export function admitAgent(socket: Socket, door: AgentDoor): void {
  const { broker, origin, lifetime, workspace } = door;
  const ownId = randomUUID();
  let id: string = SHELL;

  const table: { [M in keyof AgentRequests]: Handler<AgentRequests[M]['result']> } = {
    hello: handler(helloSchema, (hello) => {
      const greeting = greet(origin, hello);
      if (greeting.status === 'joined') lifetime.hold(socket);
      if (hello.ownSessions) id = ownId;
      return greeting;
    }),
    call: handler(callSchema, ({ tool, args, cwd, root }, signal) => {
      lifetime.hold(socket);
      const caller: Caller = { id, local: true, cwd, workspace: async () => workspace ?? root };
      return broker.call(caller, tool, args, signal);
    }),
    release: handler(z.null(), async () => {
      await broker.release(id);
      return null;
    }),
    retire: handler(z.null(), () => lifetime.retire()),
  };

  answer(socket, table);
  socket.on('close', () => {
    if (id === ownId) void broker.release(ownId);
  });
}
