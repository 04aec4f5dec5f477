import { getDomain } from 'tldts';
import type { PausedRequest } from '../browser/request-gate.ts';
import type { Tab } from '../browser/tab.ts';
import { Watchlist } from '../guards/leaks.ts';
import type { Ask } from '../model/ask.ts';
import { Refusal } from '../model/refusal.ts';
import { riskyForms } from '../snapshot/forms.ts';
import type { Reading } from '../snapshot/reading.ts';
import type { Proposal, Ticket } from './approvals.ts';
import { fieldsOfRequest, isSecretName } from './ask-fields.ts';
import { readOnly } from './refusals.ts';
import type { Session } from './session.ts';

/** What an approved action may send. */
interface Permit {
  sites: ReadonlySet<string>;
  /** How many requests may carry a secret, and how many others may send anything. */
  secrets: number;
  sends: number;
  /** Anything else that carries a secret is refused, not asked about. */
  isExclusive?: boolean;
}

const READ_METHODS = new Set(['GET', 'HEAD']);
const SECRET = 'The page is sending a password or payment details by itself.';

/** The check on requests themselves, behind the one on the agent's actions. */
export class Holds {
  /** A person has the browser, and needs nobody's approval. */
  isOff = false;
  readonly #secrets = new Watchlist();
  /** What the agent has typed, which counts as data once a page has tried to steer it. */
  readonly #typed = new Watchlist();
  #permit?: Permit;
  readonly #passed = new Map<string, string>();
  #navigation?: { ticket: Ticket; body: string; admit(admitted: boolean): void };

  constructor(private readonly session: Session) {}

  /** Whether every request has to stop at the gate, which slows a page down. */
  get isWatching(): boolean {
    const { settings, suspicion } = this.session;
    return !this.#secrets.isEmpty || settings.preset !== 'standard' || suspicion.isRaised;
  }

  watchSecret(value: string): void {
    this.#secrets.add(value);
  }

  watchTyped(text: string): void {
    this.#typed.add(text);
  }

  /** Learns the values in a page's risky fields, however they got there. */
  watchFields(reading: Reading): void {
    for (const { node } of riskyForms(reading).flatMap(({ sensitive }) => sensitive)) {
      const value = node.secret?.reveal() ?? node.value ?? '';
      // A card's short code would match any number.
      if (!this.session.wall.isOwn(node.frame.url) && (node.secret || value.length >= 8))
        this.#secrets.add(value);
    }
  }

  /** Lets `work` send to these addresses' sites: once, or with `isExclusive` as often as it needs. */
  async permitting<T>(
    addresses: readonly string[],
    work: () => Promise<T>,
    isExclusive = false,
  ): Promise<T> {
    const count = isExclusive ? Infinity : 1;
    const sites = new Set(addresses.flatMap((address) => URL.parse(address) ?? []).map(siteOf));
    this.#permit = { sites, secrets: count, sends: count, isExclusive };
    try {
      return await work();
    } finally {
      this.#permit = undefined;
    }
  }

  /** For a request that the policy allows. A promise means that it waits for the operator. */
  judge(request: PausedRequest, tab: Tab | undefined): boolean | Promise<boolean> {
    const { settings, wall, journal } = this.session;
    const { url, method } = request;
    const sends = !READ_METHODS.has(method) && !request.isPreflight;
    if (settings.preset === 'read-only' && sends) {
      if (tab?.id === request.frameId && request.isDocument)
        journal.refusedNavigation = { tab, refusal: readOnly() };
      journal.add({
        note: 'The policy is read-only, so the page could not send data.',
        detail: `refused: ${method} ${url.origin}${url.pathname}`,
      });
      return false;
    }
    // A redirect that stays on its site carries on what was let through.
    if (
      this.isOff ||
      request.isPreflight ||
      wall.isOwn(url.href) ||
      this.#passed.get(request.redirectOf ?? '') === siteOf(url)
    )
      return this.#pass(request);

    const hasSecret =
      this.#secrets.isIn(request.carries) ||
      (request.isDocument &&
        sends &&
        fieldsOfRequest(request).some(({ name, value }) => isSecretName(name) && value));
    const concern = hasSecret
      ? { kind: 'form_submit_observed' as const, detail: SECRET }
      : this.#otherConcern(request, tab, sends);
    if (!concern) return true;
    const permit = this.#permit;
    const allowance = hasSecret ? 'secrets' : 'sends';
    if (
      permit &&
      permit[allowance] > 0 &&
      (permit.sites.has(siteOf(url)) || (!hasSecret && !sends))
    ) {
      if (hasSecret || sends) permit[allowance]--;
      if (hasSecret && sends && !permit.isExclusive) permit.sends = 0;
      return this.#pass(request);
    }
    if (!permit?.isExclusive) return this.#hold(request, concern);
    journal.add({
      note: 'The page tried to send the sign-in to another site, which was refused.',
      detail: `refused: ${url.origin}`,
    });
    return false;
  }

  #otherConcern(
    request: PausedRequest,
    tab: Tab | undefined,
    sends: boolean,
  ): Pick<Ask, 'kind' | 'detail'> | undefined {
    const { settings, suspicion, desk } = this.session;
    const isActing = desk?.current?.traffic.acting === true;
    if (suspicion.isRaised && ((sends && isActing) || this.#typed.isIn(request.carries)))
      return { kind: 'suspect_page', detail: suspicion.detail('Let it send this?') };
    if (settings.preset !== 'strict') return undefined;
    const kind = isActing ? 'form_submit' : 'form_submit_observed';
    if (sends)
      return {
        kind,
        detail: 'Send this request. The strict preset asks before any that sends data.',
      };
    const reading =
      request.isDocument && !request.redirectOf && tab?.id === request.frameId
        ? desk?.viewOf(tab).last
        : undefined;
    const isRisky =
      reading && riskyForms(reading).length > 0 && !this.session.wall.isOwn(reading.page.main.url);
    return isRisky
      ? { kind, detail: 'Leave a page that has a password or payment form, for this address.' }
      : undefined;
  }

  #pass({ id, url }: PausedRequest): true {
    this.#passed.set(id, siteOf(url));
    if (this.#passed.size > 100) this.#passed.delete(this.#passed.keys().next().value!);
    return true;
  }

  #hold(
    request: PausedRequest,
    concern: Pick<Proposal, 'kind' | 'detail'>,
  ): Promise<boolean> | false {
    const { approvals, services, name, journal, suspicion } = this.session;
    const { url, method, isDocument, body } = request;
    const key = `request ${method} ${url.origin}${url.pathname}`;
    // A second submit has replaced the first in the browser. It is the same ask only if it says the same.
    const earlier =
      isDocument && this.#navigation?.ticket.ask.status === 'pending'
        ? this.#navigation
        : undefined;
    if (earlier?.body === url.href + body) return new Promise((admit) => (earlier.admit = admit));
    if (earlier) approvals.withdraw(earlier.ticket);
    if (services.asks.repeated(name, key)) return false;

    return new Promise((admit) => {
      const held = { body: url.href + body, admit };
      try {
        const { ticket } = approvals.raise({
          ...concern,
          key,
          pauses: true,
          url: url.href,
          subject: `${method} ${url.origin}${url.pathname}`,
          fields: fieldsOfRequest(request).map(({ name: field, value }) => ({
            name: field,
            value: isSecretName(field) || this.#secrets.isIn(value) ? '(hidden)' : value,
          })),
          accept: () => void (concern.kind === 'suspect_page' && suspicion.clear()),
          carryOut: async (call) => {
            const go = () => held.admit(this.#pass(request));
            if (!call.desk.current || call.desk.current.broken) return (go(), {});
            return call.act(async () => {
              await call.desk.current?.watching;
              call.desk.current?.traffic.resume(request.networkId);
              go();
            });
          },
          drop: () => held.admit(false),
        });
        if (isDocument) this.#navigation = Object.assign(held, { ticket });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        admit(false);
        if (!this.session.interrupt(error))
          journal.add({ note: `A request of the page was refused. ${error.message}` });
      }
    });
  }
}

/** A sign-in often goes to a sibling host. Addresses and single names have no siblings, so there the port counts. */
function siteOf(url: URL): string {
  const domain = getDomain(url.hostname, { allowPrivateDomains: true });
  return domain ? `${url.protocol}${domain}` : url.origin;
}
