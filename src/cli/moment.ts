import { z } from 'zod';
import { Refusal } from '../model/refusal.ts';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const IsoMoment = z.union([z.iso.date(), z.iso.datetime({ local: true, offset: true })]);

/** Reads `30d` as that long ago or from now, or an ISO date. With no zone, it is local time. */
export function parseMoment(flag: string, text: string, way: 'ago' | 'from now'): Date {
  const [, count, unit] = /^(\d{1,5})([smhdw])$/.exec(text) ?? [];
  if (unit) {
    const ms = Number(count) * UNIT_SECONDS[unit]! * 1000;
    return new Date(Date.now() + (way === 'ago' ? -ms : ms));
  }
  // JavaScript would take a date alone for UTC.
  if (IsoMoment.safeParse(text).success)
    return new Date(text.includes('T') ? text : `${text}T00:00`);
  throw new Refusal(
    'invalid_input',
    `${flag} ${text} is not a time.`,
    'Give a count with s, m, h, d or w, such as 30d, or a date such as 2030-01-31 or 2030-01-31T09:00.',
  );
}
