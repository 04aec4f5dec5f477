import { redactAddresses } from '../guards/redact.ts';
import { shorten } from '../guards/text.ts';
import type { AuditEntry } from '../model/audit.ts';

export const AUDIT_VERSION = 1;
/** Starts every line and occurs nowhere else, since JSON escapes the quotes in a string. */
export const LINE_START = '{"version":';

export interface AuditRecord extends AuditEntry {
  version: number;
  time: string;
}

const REDACTED = '[redacted]';
const LONG_FIELDS = new Set(['url', 'detail', 'path']);
const [LONG, SHORT] = [2048, 256];

/** An entry as it is stored: stamped, redacted and bounded. */
export function auditLine(entry: AuditEntry): string {
  const record: Record<string, unknown> = {
    version: AUDIT_VERSION,
    time: new Date().toISOString(),
  };
  for (const [field, value] of Object.entries(entry)) {
    record[field] ??= typeof value === 'string' ? clean(field, value) : value;
  }
  return `${JSON.stringify(record)}\n`;
}

function clean(field: string, value: string): string {
  const length = LONG_FIELDS.has(field) ? LONG : SHORT;
  if (field === 'path') return shorten(value, length);
  // Redacted before it is cut, since half an address may not be known for one.
  const text = field === 'url' ? redactUrl(value) : redactText(value);
  return shorten(redactAddresses(shorten(text, length)), length);
}

function redactText(text: string): string {
  return text.replace(/\S+/g, (word) => {
    const query = word.indexOf('?');
    const isAddress = word.includes('://') || (query >= 0 && word.includes('=', query));
    return isAddress ? redactUrl(word) : word;
  });
}

/** Works on the text, because a refused address is logged too, and may not parse. */
function redactUrl(url: string): string {
  const inline = /^\s*(data|javascript):/i.exec(url);
  if (inline) return inline[0] + REDACTED;
  const [, base = '', query, fragment] = /^([^?#]*)(?:\?([^#]*))?(#.+)?/s.exec(url)!;
  const pairs = query
    ?.slice(0, LONG)
    .split('&')
    // With no value after it, what looks like a name may be the secret, padded as base64 is.
    .map((pair) => pair && `${/^[^=]*=(?=[^=])/.exec(pair)?.[0] ?? ''}${REDACTED}`);
  return (
    base.replace(/(^|\/\/)[^/]*@/g, `$1${REDACTED}@`) +
    (pairs ? `?${pairs.join('&')}` : '') +
    (fragment ? `#${REDACTED}` : '')
  );
}
