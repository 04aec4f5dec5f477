import type { Tab } from '../browser/tab.ts';
import type { Refusal } from '../model/refusal.ts';
import type { Notice } from '../model/report.ts';

const MAX_NOTICES = 40;
const MAX_HOSTS = 1000;
const HOSTS_NAMED = 12;

/** What has happened since the last result, for the next one to tell. */
export class Journal {
  /** The latest address that a tab was kept from opening. */
  refusedNavigation?: { tab: Tab; refusal: Refusal };
  #notices: Notice[] = [];
  #newHosts: string[] = [];
  readonly #toldHosts = new Set<string>();

  readonly add = (notice: Notice): void => {
    const isKnown = this.#notices.some(
      ({ note, detail }) => note === notice.note && detail === notice.detail,
    );
    if (!isKnown && this.#notices.length < MAX_NOTICES) this.#notices.push(notice);
  };

  /** Each host is named once for a document, however often the page retries it. */
  refuseHost(host: string): void {
    if (this.#toldHosts.has(host) || this.#toldHosts.size >= MAX_HOSTS) return;
    this.#toldHosts.add(host);
    this.#newHosts.push(host);
  }

  onNavigation(): void {
    this.#toldHosts.clear();
  }

  /** A navigation that was refused before an action began is not that action's failure. */
  setAside(): void {
    const { refusal } = this.refusedNavigation ?? {};
    this.refusedNavigation = undefined;
    if (refusal)
      this.add({
        note: `The page tried to go elsewhere by itself. ${refusal.message}`,
        detail: refusal.pageText,
      });
  }

  take(): Notice[] {
    this.setAside();
    const [notices, hosts] = [this.#notices, this.#newHosts];
    this.#notices = [];
    this.#newHosts = [];
    if (hosts.length > 0) {
      const more = hosts.length > HOSTS_NAMED ? `, and ${hosts.length - HOSTS_NAMED} more` : '';
      const detail = `refused hosts: ${hosts.slice(0, HOSTS_NAMED).join(', ')}${more}`;
      notices.push({
        note: 'The policy refused some hosts, so parts of the page may be missing.',
        detail,
      });
    }
    return notices;
  }
}
