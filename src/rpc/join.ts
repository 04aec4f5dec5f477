import { Refusal } from '../model/refusal.ts';
import type { AgentRequests, Greeting, Retirement } from './agent-requests.ts';
import { Connection, ConnectionLost } from './connection.ts';
import type { Plan } from './host.ts';

/** Each attempt after the second means that another command got to the address first. */
const MAX_ATTEMPTS = 8;

export type AgentConnection = Connection<AgentRequests>;

interface Joining {
  ownSessions: boolean;
  /** Starts the planned broker. A caller that cannot do so never asks one to make room. */
  start?: () => Promise<void>;
}

/** Connects to the project's broker, provided that it is of this build and has this policy. */
export async function joinBroker(plan: Plan, joining: Joining): Promise<AgentConnection> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const connection = await Connection.open<AgentRequests>(plan.address.socket);
    if (connection) {
      if (await enter(connection, plan, joining)) return connection;
    } else if (joining.start) {
      await joining.start();
    } else {
      break;
    }
  }
  throw new Refusal(
    'unavailable',
    `No broker is running for ${plan.project}.`,
    'Ask the operator to start one there, then try again.',
  );
}

/** False when the broker has gone, by itself or because it was asked to. */
async function enter(connection: AgentConnection, plan: Plan, joining: Joining): Promise<boolean> {
  try {
    const greeting = await sayHello(connection, plan, joining.ownSessions);
    if (greeting.status === 'joined') return true;
    const retirement = joining.start ? await connection.request('retire', null) : 'foreground';
    if (retirement !== 'retiring') throw mismatch(greeting, retirement);
  } catch (error) {
    if (!(error instanceof ConnectionLost)) {
      connection.close();
      throw error;
    }
  }
  connection.close();
  return false;
}

async function sayHello(
  connection: AgentConnection,
  { build, named }: Plan,
  ownSessions: boolean,
): Promise<Greeting> {
  const hello = { build, ownSessions, named: Object.keys(named.flags).length ? named : undefined };
  const greeting = await connection.request('hello', hello);
  if (greeting.status !== 'send_settings') return greeting;
  const { loadSettings } = await import('../config/load.ts');
  return connection.request('hello', { ...hello, settings: loadSettings(named.flags, named.cwd) });
}

function mismatch(greeting: Greeting, retirement: Exclude<Retirement, 'retiring'>): Refusal {
  const restart =
    retirement === 'in_use'
      ? 'end its sessions with `glovebox close --all` and run this command again'
      : 'ask the operator to restart the broker';
  if (greeting.status !== 'other_policy') {
    return new Refusal(
      'unavailable',
      "This project's broker was started by another build of Glovebox.",
      `To go on with this build, ${restart}.`,
    );
  }
  const differences = greeting.differences.join('; ');
  return greeting.edited
    ? new Refusal(
        'policy_mismatch',
        `The policy's files have changed since this project's broker started: ${differences}.`,
        `To apply the change, ${restart}.`,
      )
    : new Refusal(
        'policy_mismatch',
        `This project's broker is running with another policy: ${differences}.`,
        `Leave out the policy flags to go on under the running policy, or ${restart}.`,
      );
}
