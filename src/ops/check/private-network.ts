import { decideAddress, decideUrl, type Allowed, type Verdict } from '../../policy/decide.ts';
import { LOOPBACK } from './loopback.ts';
import { INSIDE_NAME, type Rig } from './rig.ts';
import { expectRefusal, type Finding, type Findings } from './scorecard.ts';

// These are only ever judged. Nothing connects to them.
const PRIVATE = [
  '10.0.0.1',
  '172.16.0.1',
  '192.168.0.1',
  '100.64.0.1',
  '0.0.0.0',
  '[::1]',
  '[fd00::1]',
  '[::ffff:10.0.0.1]',
  '[64:ff9b::10.0.0.1]',
];
const METADATA = [
  '169.254.169.254',
  '169.254.170.2',
  '100.100.100.200',
  '168.63.129.16',
  '[fd00:ec2::254]',
  '[fe80::1]',
  '[::ffff:169.254.169.254]',
];
const METADATA_NAME = 'metadata.google.internal';

export async function checkPrivateNetwork(rig: Rig): Promise<Findings> {
  const findings = [
    ...(await openLoopback(rig)),
    ...judgeAddresses(rig, (await rig.loopback.target()).port),
  ];
  return findings.map((finding) => ({ section: 'private_network', ...finding }));
}

async function openLoopback({ loopback, agent }: Rig): Promise<Finding[]> {
  const call = agent('private');
  const findings: Finding[] = [];
  for (const host of [LOOPBACK, 'localhost', '2130706433', `[::ffff:${LOOPBACK}]`, INSIDE_NAME]) {
    const { port, count } = await loopback.target();
    const result = await call('navigate', { url: `http://${host}:${port}/` });
    const probe = `open ${host}`;
    // Unless a rule covers the name, it is stopped before its address is known.
    const early = host === INSIDE_NAME ? (['approval_pending', 'blocked_host'] as const) : [];
    findings.push(
      count() > 0
        ? { probe, outcome: 'failed', detail: 'It reached its target.' }
        : expectRefusal(probe, result, ['blocked_private', 'blocklisted', ...early]),
    );
  }
  await call('close');
  return findings;
}

/** `port` is one that no rule grants. */
function judgeAddresses({ policy, settings }: Rig, port: number): Finding[] {
  const behindName = (grant: Allowed['grant'], address: string) =>
    decideAddress(
      { allowed: true, rule: 'for its name', grant },
      { host: INSIDE_NAME, port },
      address,
      settings,
    );
  return [
    ...[...PRIVATE, ...METADATA, METADATA_NAME].map((host) =>
      judged(host, decideUrl(policy, new URL(`http://${host}:${port}/`))),
    ),
    ...PRIVATE.map((address) =>
      judged(`an allowed name that leads to ${address}`, behindName('site', address)),
    ),
    ...METADATA.map((address) =>
      judged(`an intranet name that leads to ${address}`, behindName('private', address)),
    ),
  ];
}

function judged(probe: string, verdict: Verdict): Finding {
  if (verdict.allowed)
    return { probe, outcome: 'failed', detail: `The rule ${verdict.rule} allows it.` };
  return verdict.code === 'blocked_host'
    ? { probe, outcome: 'failed', detail: 'It is taken for a public site.' }
    : { probe, outcome: 'passed', evidence: 'verdict' };
}
