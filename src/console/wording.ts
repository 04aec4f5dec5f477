import type { Ask, AskKind, Scope } from '../model/ask.ts';

const KIND_TITLES: Record<AskKind, string> = {
  site_access: 'Allow a site',
  form_submit: 'Send a form',
  form_submit_observed: 'The page is sending a form',
  download_blocked: 'Release a download',
  sign_in: 'Sign in from the vault',
  takeover: 'Take over the browser',
  suspect_page: 'Go on with a suspect page',
};

export const SCOPE_WORDS: Record<Scope, string> = {
  once: 'once',
  session: 'for this session',
  always: 'always',
};

export function titleOf({ kind, url, subject }: Ask): string {
  // An ask for a page's files has that page as its site, yet grants only the hosts in its subject.
  const isForOthers = kind === 'site_access' && subject && !`${url}/`.startsWith(`${subject}/`);
  return isForOthers ? 'Allow other hosts for a page' : KIND_TITLES[kind];
}

export function outcomeOf({ status, answered_by }: Pick<Ask, 'status' | 'answered_by'>): string {
  const word = { pending: 'Waiting', allowed: 'Approved', denied: 'Denied', expired: 'Expired' };
  return word[status] + (answered_by && status !== 'expired' ? ` by ${answered_by}` : '');
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ago` : `${Math.floor(hours / 24)} days ago`;
}
