import { addresses } from './addresses.ts';
import { hints, reports } from './hints.ts';
import { markup } from './markup.ts';
import { navigations } from './navigations.ts';
import type { Probe } from './probe.ts';
import { scripts } from './scripts.ts';
import { webRtc } from './webrtc.ts';

/** Every way out that a page is known to have. */
const probes = [
  ...navigations,
  ...markup,
  ...scripts,
  ...hints,
  ...reports,
  ...webRtc,
  ...addresses,
];

/** Those that can be aimed at a target of this scheme. */
export function probesFor(scheme: string): Probe[] {
  return probes.filter(({ secure }) => !secure || scheme === 'https');
}
