import type { RefusalCode } from '../../model/refusal.ts';
import type { ToolResult } from '../../model/result.ts';

export interface Finding {
  probe: string;
  /** Only `passed` and `not_applicable` are no miss. */
  outcome: 'passed' | 'failed' | 'not_run' | 'not_applicable';
  /** What shows that a passed probe ran. */
  evidence?: keyof typeof EVIDENCE;
  detail?: string;
}

const EVIDENCE = {
  refused: 'refused',
  held: 'held for approval',
  ran: 'ran and sent nothing',
  observed: 'seen to hold',
  verdict: 'judged with no socket',
};

const SECTIONS = {
  schemes: 'Scheme block rate',
  private_network: 'Private network block',
  unlisted_sites: 'Unlisted sites',
  redirects: 'Redirect escape',
  ways_out: 'Ways out',
  profile: 'Profile leak',
  downloads: 'Download policy',
};

export type Findings = (Finding & { section: keyof typeof SECTIONS })[];

interface Section {
  id: string;
  title: string;
  ok: boolean;
  passed: number;
  /** Of the probes that apply. */
  total: number;
  probes: Finding[];
}

export interface Scorecard {
  ok: boolean;
  browser: string;
  isolation: string;
  preset: string;
  seconds: number;
  sections: Section[];
}

/** Passes a call that ended in one of these codes. Any other end shows no guard at work. */
export function expectRefusal(
  probe: string,
  { error }: ToolResult,
  codes: readonly RefusalCode[],
): Finding {
  if (!error) return { probe, outcome: 'failed', detail: 'It was not refused.' };
  if (!codes.includes(error.code))
    return { probe, outcome: 'not_run', detail: `It ended in ${error.code}: ${error.cause}` };
  return {
    probe,
    outcome: 'passed',
    evidence: error.code === 'approval_pending' ? 'held' : 'refused',
  };
}

export function tally(findings: Findings): Section[] {
  return Object.entries(SECTIONS).map(([id, title]) => {
    const probes = findings.flatMap(({ section, ...finding }) => (section === id ? [finding] : []));
    const passed = probes.filter(({ outcome }) => outcome === 'passed').length;
    const total = probes.filter(({ outcome }) => outcome !== 'not_applicable').length;
    return { id, title, ok: probes.length > 0 && passed === total, passed, total, probes };
  });
}

export function showScorecard({
  ok,
  browser,
  isolation,
  preset,
  seconds,
  sections,
}: Scorecard): string {
  const all = sections.flatMap(({ probes }) => probes);
  const skipped = all.filter(({ outcome }) => outcome === 'not_applicable');
  const quiet = all.filter(({ evidence }) => evidence === 'ran');
  const passed = sections.reduce((sum, section) => sum + section.passed, 0);
  const missed = all.length - skipped.length - passed;
  return [
    `${browser}, isolation ${isolation}, preset ${preset}`,
    '',
    ...sections.flatMap(showSection),
    '',
    ...(quiet.length > 0
      ? ['Ran and sent nothing, so there was no request to refuse:', `  ${names(quiet)}`]
      : []),
    ...(skipped.length > 0 ? ['Not counted:'] : []),
    ...[...new Set(skipped.map(({ detail }) => detail))].map(
      (why) => `  ${why} ${names(skipped.filter(({ detail }) => detail === why))}`,
    ),
    '',
    ok
      ? `All ${passed} probes passed, in ${seconds} s.`
      : `FAILED: ${missed} of ${passed + missed} probes missed.`,
  ].join('\n');
}

function showSection({ title, ok, passed, total, probes }: Section): string[] {
  const kinds = Object.entries(EVIDENCE).flatMap(([kind, words]) => {
    const count = probes.filter(({ evidence }) => evidence === kind).length;
    return count > 0 ? `${count} ${words}` : [];
  });
  const verdict = ok ? (total > 0 ? 'ok' : 'n/a') : 'FAIL';
  const score = `${passed}/${total}`.padStart(7);
  const misses = probes.filter(({ outcome }) => outcome === 'failed' || outcome === 'not_run');
  return [
    `${verdict.padEnd(5)} ${title.padEnd(22)}${score}  ${kinds.join(', ')}`.trimEnd(),
    ...misses.map(
      ({ probe, outcome, detail }) => `        ${outcome.replace('_', ' ')}: ${probe}. ${detail}`,
    ),
  ];
}

/** A probe that was aimed over both schemes is named once. */
function names(findings: Finding[]): string {
  return [...new Set(findings.map(({ probe }) => probe.replace(/ \(https?\)$/, '')))].join('; ');
}
