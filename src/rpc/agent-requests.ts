import type { ToolResult } from '../model/result.ts';

/** A policy as a command named it. Relative paths in `flags` start from `cwd`. */
export interface NamedPolicy {
  flags: Record<string, unknown>;
  cwd: string;
}

interface Hello {
  build: string;
  /** Sessions that end with this connection, in place of those that the shell verbs share. */
  ownSessions: boolean;
  /** Absent when the command had no policy flag. */
  named?: NamedPolicy;
  /** `named` as the caller loaded it: the broker never opens a file that a caller names. */
  settings?: unknown;
}

export type Greeting =
  | { status: 'joined' }
  | { status: 'send_settings' }
  | { status: 'other_build' }
  | { status: 'other_policy'; edited: boolean; differences: string[] };

interface Call {
  tool: string;
  args: unknown;
  cwd: string;
  /** The client's MCP root. It counts only where the broker's project cannot be a workspace. */
  root?: string;
}

/** `foreground`: an operator started it. `in_use`: it has sessions or other callers. */
export type Retirement = 'retiring' | 'foreground' | 'in_use';

/**
 * All that the agent door answers. Every build must keep `call`, `release`, `retire` and the
 * `build` of `hello` as they are, so that any build can close and replace another's broker.
 */
export type AgentRequests = {
  hello: { params: Hello; result: Greeting };
  call: { params: Call; result: ToolResult };
  /** Ends all of the caller's sessions. */
  release: { params: null; result: null };
  /** Asks an unused broker to exit now, and so make room for another. */
  retire: { params: null; result: Retirement };
};
