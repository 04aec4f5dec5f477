import type { PausedRequest, RequestRules } from '../browser/request-gate.ts';
import type { Tab } from '../browser/tab.ts';
import type { Settings } from '../config/settings.ts';
import { EgressProxy, type Decision } from '../egress/proxy.ts';
import type { BrowserProcess } from '../jail/launch.ts';
import { Refusal } from '../model/refusal.ts';
import { assetSources, assetUrlPatterns } from '../policy/assets.ts';
import { decideEndpoint, decideUrl } from '../policy/decide.ts';
import { endpointOf, type Endpoint } from '../policy/host.ts';
import type { Policy } from '../policy/policy.ts';
import { PreviewHost } from '../preview/host.ts';
import type { Journal } from './journal.ts';

interface Frames {
  readonly tabs: readonly Tab[];
  tabOf(frameId: string): Tab | undefined;
  mayBePreview(frameId: string): boolean;
}

const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);
const MAX_DECISIONS = 200;
const OTHER_SITE =
  'Only the operator can allow more. Go on with an allowed site, or tell the user what you need.';

/** A session's two points of enforcement, the proxy and the request gate, under one policy. */
export class Wall {
  readonly previews: PreviewHost;
  /** The preview host that each preview tab is kept to. */
  readonly previewHosts = new WeakMap<Tab, string>();
  /** Whether any document has been let in. */
  hasAdmitted = false;
  readonly #previewPolicy: Policy;
  readonly #proxies: EgressProxy[] = [];
  readonly #decisions = new Map<string, Decision>();

  constructor(
    private readonly settings: Settings,
    private readonly policy: Policy,
    private readonly journal: Journal,
  ) {
    this.#previewPolicy = { ...policy, site: [], private: [], dev: [] };
    this.previews = new PreviewHost({
      assetSources: assetSources(policy),
      onProblem: ({ path, reason }) =>
        journal.add({
          note: 'The preview asked for files that were not served.',
          detail: `not served: ${path} (${reason})`,
        }),
    });
  }

  async serve({ listeners, credential }: BrowserProcess): Promise<void> {
    const shared = {
      settings: this.settings,
      credential,
      onDecision: (decision: Decision) => this.#record(decision),
    };
    const web = new EgressProxy({
      ...shared,
      decide: (endpoint) => decideEndpoint(this.policy, endpoint),
    });
    const preview = new EgressProxy({
      ...shared,
      decide: (endpoint) => decideEndpoint(this.#previewPolicy, endpoint),
      local: (host) => this.previews.handlerFor(host),
    });
    this.#proxies.push(web, preview);
    const servers = await listeners;
    web.serve(servers.web);
    preview.serve(servers.preview);
  }

  rules(frames: () => Frames, proxyCredential: RequestRules['proxyCredential']): RequestRules {
    return {
      patterns: assetUrlPatterns(this.policy),
      admits: (request) => this.#admits(request, frames()),
      acceptsCertificate:
        this.policy.dev.length > 0 ? (url) => this.#acceptsCertificate(url, frames()) : undefined,
      proxyCredential,
    };
  }

  /** Why a tab may not show this address, if it may not. */
  refusalToOpen(url: URL, tab?: Tab): Refusal | undefined {
    const shown = `refused: ${url.href}`;
    const state = this.previews.stateOf(url.hostname);
    if (state === 'expired') {
      return new Refusal(
        'not_found',
        'This preview has expired.',
        'Open it again with browser_preview.',
      );
    }
    if (tab?.isPreview) {
      if (url.origin === `http://${this.#previewHostOf(tab)}`) return undefined;
      const next = 'To go there, use browser_navigate.';
      return new Refusal('blocked_host', 'A preview cannot leave its own origin.', next, shown);
    }
    const verdict = decideUrl(this.policy, url);
    if (!verdict.allowed)
      return new Refusal(verdict.code, verdict.cause, nextMove(verdict.code), shown);
    if (verdict.grant !== 'assets') return undefined;
    return new Refusal(
      'blocked_host',
      'Pages may load files from this host, but it may not be opened.',
      OTHER_SITE,
      shown,
    );
  }

  /** What the proxy met when it last tried this address, which says more than Chromium's error. */
  proxyRefusal(url: URL): Refusal | undefined {
    const endpoint = endpointOf(url);
    const { verdict, failure } = (endpoint && this.#decisions.get(keyOf(endpoint))) ?? {};
    if (endpoint) this.#decisions.delete(keyOf(endpoint));
    if (verdict && !verdict.allowed)
      return new Refusal(
        verdict.code,
        verdict.cause,
        nextMove(verdict.code),
        `refused: ${url.href}`,
      );
    return failure
      ? new Refusal(
          'navigation_failed',
          `The page did not load: ${failure}.`,
          'Check the address, and that the server is up.',
        )
      : undefined;
  }

  isDev(address: string): boolean {
    const url = URL.parse(address);
    const verdict = url && decideUrl(this.policy, url);
    return !!verdict?.allowed && verdict.grant === 'dev';
  }

  /** A dev origin or a preview: the operator's or the agent's own work, whose insides may be shown. */
  isOwn(address: string): boolean {
    return (
      this.isDev(address) || this.previews.stateOf(URL.parse(address)?.hostname ?? '') === 'live'
    );
  }

  close(): void {
    this.previews.close();
    for (const proxy of this.#proxies) proxy.close();
  }

  #previewHostOf(tab: Tab | undefined): string | undefined {
    return tab && (this.previewHosts.get(tab) ?? this.#previewHostOf(tab.opener));
  }

  #admits({ url, method, isDocument, frameId }: PausedRequest, frames: Frames): boolean {
    const tab = frames.tabOf(frameId);
    const isPreviewFile = this.previews.stateOf(url.hostname) === 'live';
    if (isDocument) {
      // A frame can ask before its tab has heard of it. Only the previews' proxy serves their files.
      const refusal = !tab && isPreviewFile ? undefined : this.refusalToOpen(url, tab);
      if (refusal && tab?.id === frameId) this.journal.refusedNavigation = { tab, refusal };
      else if (refusal) this.journal.refuseHost(url.host);
      else if (tab?.id === frameId) this.journal.onNavigation();
      this.hasAdmitted ||= !refusal;
      return !refusal;
    }
    if (isPreviewFile) return true;
    const isPreview = frames.mayBePreview(frameId);
    const verdict = decideUrl(isPreview ? this.#previewPolicy : this.policy, url);
    // The proxy refuses the other hosts, and reports them.
    if (!verdict.allowed || verdict.grant !== 'assets') return true;
    if (isPreview ? method === 'GET' : SAFE_METHODS.has(method)) return true;
    this.journal.add({
      note: 'The page tried to send data to a host that it may only load from.',
      detail: `refused: ${method} to ${url.host}`,
    });
    return false;
  }

  /** Chromium takes a "no" here for a cancelled request, and so reports no failure of its own. */
  #acceptsCertificate(url: URL, { tabs }: Frames): boolean {
    if (this.isDev(url.href.replace(/^ws/, 'http'))) return true;
    const tab = tabs.find(
      ({ navigation: { phase, request } }) =>
        phase === 'fetching' && request?.url.startsWith(`${url.origin}/`),
    );
    const detail = `refused: ${url.href}`;
    const cause = "The page did not load: the site's certificate cannot be trusted.";
    const next = 'Do not try to get round this. Tell the user.';
    if (tab)
      this.journal.refusedNavigation = {
        tab,
        refusal: new Refusal('navigation_failed', cause, next, detail),
      };
    else
      this.journal.add({
        note: 'A request failed on a certificate that cannot be trusted.',
        detail: `refused: ${url.origin}`,
      });
    return false;
  }

  #record(decision: Decision): void {
    this.#decisions.set(keyOf(decision), decision);
    if (this.#decisions.size > MAX_DECISIONS)
      this.#decisions.delete(this.#decisions.keys().next().value!);
    const { host, port, verdict } = decision;
    if (!verdict.allowed)
      this.journal.refuseHost(port === 80 || port === 443 ? host : `${host}:${port}`);
  }
}

function keyOf({ host, port }: Endpoint): string {
  return `${host}:${port}`;
}

function nextMove(code: string): string {
  if (code === 'blocklisted') return 'Do not try to reach it another way.';
  if (code === 'blocked_scheme') return 'Give an http:// or https:// address.';
  return code === 'blocked_private'
    ? `For a local HTML file, use browser_preview. ${OTHER_SITE}`
    : OTHER_SITE;
}
