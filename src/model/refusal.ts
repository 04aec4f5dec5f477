export type RefusalCode =
  | 'blocked_scheme'
  | 'blocked_host'
  | 'blocked_private'
  | 'blocklisted'
  | 'blocked_path'
  | 'approval_pending'
  | 'denied'
  | 'paused'
  | 'stale_ref'
  | 'not_found'
  | 'covered'
  | 'ambiguous'
  | 'not_actionable'
  | 'value_mismatch'
  | 'dialog_open'
  | 'navigation_failed'
  | 'crashed'
  | 'limit'
  | 'timeout'
  | 'cancelled'
  | 'invalid_input'
  | 'invalid_policy'
  | 'policy_mismatch'
  | 'unavailable'
  | 'internal';

/**
 * A failure that its reader can act on. `message` (the cause) and `next` are Glovebox's own words;
 * whatever a page controls goes in `pageText`, which is shown only inside the fence.
 */
export class Refusal extends Error {
  /** The ask that the call waits for. */
  readonly askId?: string;
  /** The address that the policy refused. */
  address?: string;

  constructor(
    readonly code: RefusalCode,
    cause: string,
    readonly next: string,
    readonly pageText?: string,
  ) {
    super(cause);
  }
}
