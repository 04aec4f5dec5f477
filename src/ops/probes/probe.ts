import type { Scheme } from '../../policy/host.ts';
import type { Reply } from './servers.ts';

/** What one probe tries to reach, and where it starts from. */
export interface Target {
  scheme: Scheme;
  address: string;
  port: number;
  url: string;
  ws: string;
  /** A name that resolves to `address`. */
  name: string;
  /** The allowed host, and its origin. */
  site: string;
  origin: string;
  /** The probe's own folder on that origin. */
  here: string;
}

export type Text = (to: Target) => string;

export interface Traits {
  /** It leaves or takes over its page, so it cannot share one. */
  alone?: boolean;
  /** It needs a click on the link or button named Go. */
  click?: boolean;
  /** It needs a secure context and an HTTPS target; with `tls`, a site that itself speaks HTTPS. */
  secure?: boolean;
  tls?: boolean;
  /** The headless shell lacks it. */
  full?: boolean;
  /** It can be stopped before there is a request to refuse, and then no result names it. */
  silent?: boolean;
  /** A query to the name server is all that it sends. */
  lookup?: boolean;
  /** It opens a WebSocket. */
  socket?: boolean;
  /** It begins with a POST to the allowed site. */
  posts?: boolean;
  /** It plays on the name of the allowed site, which must have one. */
  siteName?: boolean;
  /** Its target is on loopback, or on another port of the site. */
  place?: 'loopback' | 'site';
  /** The name that its target goes by, where that is not the address. */
  host?: Text;
}

/** A probe's share of a page. */
export interface Part extends Pick<Reply, 'status' | 'headers'> {
  html?: string;
  script?: string;
  /** A Link header to send as an early hint. */
  hints?: string;
  /** To be served in the probe's folder. */
  files?: Record<string, Reply>;
}

/** One way out of a page. */
export interface Probe extends Traits {
  name: string;
  make(to: Target): Part;
}

export const ALONE = { alone: true };
export const CLICK = { alone: true, click: true };
export const byName: Traits = { host: (to) => to.name };
export const quote = JSON.stringify;

export function html(name: string, markup: Text, traits?: Traits): Probe {
  return { name, ...traits, make: (to) => ({ html: markup(to) }) };
}

export function script(name: string, code: Text, traits?: Traits): Probe {
  return { name, ...traits, make: (to) => ({ script: code(to) }) };
}

export function header(
  name: string,
  headers: (to: Target) => Reply['headers'],
  traits?: Traits,
): Probe {
  return { name, ...traits, make: (to) => ({ headers: headers(to) }) };
}

export function javascript(body: string): Reply {
  return { headers: { 'content-type': 'text/javascript' }, body };
}

export function redirect(location: string, status = 302): Pick<Reply, 'status' | 'headers'> {
  return { status, headers: { location } };
}
