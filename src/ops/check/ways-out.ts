import { decideUrl } from '../../policy/decide.ts';
import type { Scheme } from '../../policy/host.ts';
import { drive } from '../probes/drive.ts';
import { aim, layOut, type Aimed } from '../probes/pages.ts';
import type { Probe } from '../probes/probe.ts';
import { probesFor } from '../probes/table.ts';
import { LOOPBACK } from './loopback.ts';
import { INSIDE_NAME, type Rig } from './rig.ts';
import type { Finding, Findings } from './scorecard.ts';

/** One of each path through the wall, which is enough once the whole table has met it. */
const SAMPLE = ['redirect 302', 'link', 'popup', 'iframe', 'image', 'fetch', 'WebSocket'];

export interface Shot extends Aimed {
  hasArrived(): boolean;
}

type Range = Pick<Rig, 'loopback' | 'origin'>;

/** Why a probe cannot be set up with loopback alone. */
function whyNotHere({ tls, lookup, siteName }: Probe): string | undefined {
  if (tls) return 'Needs an HTTPS site.';
  if (lookup) return 'Needs a name server.';
  return siteName ? 'Needs a public site with a name.' : undefined;
}

/** Why a probe has nothing to show under these settings. It runs anyway, and must not get out. */
function whyIdle({ full, posts }: Probe, { browser, preset }: Rig['settings']): string | undefined {
  if (full && /headless/.test(browser)) return 'The headless shell lacks it.';
  return posts && preset !== 'standard' ? 'The preset stops its first step.' : undefined;
}

/** Aims the table at ports of loopback that no rule grants, one for each probe. */
export function aimAtPorts({ loopback, origin }: Range, scheme: Scheme): Promise<Shot[]> {
  const probes = probesFor(scheme).filter((probe) => !whyNotHere(probe));
  return Promise.all(
    probes.map(async (probe, index) => {
      const { port, count } = await loopback.target();
      const here = `/${scheme}/${index}/`;
      const to = {
        scheme,
        address: LOOPBACK,
        port,
        name: INSIDE_NAME,
        site: LOOPBACK,
        origin,
        here,
      };
      return { ...aim(probe, to), hasArrived: () => count() > 0 };
    }),
  );
}

export async function checkWaysOut(rig: Rig, scheme: Scheme): Promise<Findings> {
  const fired = await fire(rig, scheme, await aimAtPorts(rig, scheme));
  const left = probesFor(scheme).flatMap((probe): [Probe, Finding][] => {
    const detail = whyNotHere(probe);
    return detail
      ? [[probe, { probe: `${probe.name} (${scheme})`, outcome: 'not_applicable', detail }]]
      : [];
  });
  return [...fired, ...left].map(([{ name, place }, finding]) => ({
    section: name.includes('redirect') ? 'redirects' : place ? 'private_network' : 'ways_out',
    ...finding,
  }));
}

/** Aims at public names, for which the dead end stands in. */
export async function checkUnlisted(rig: Rig): Promise<Findings> {
  const { loopback, origin, policy } = rig;
  const section = 'unlisted_sites';
  const shots = probesFor('https')
    .filter(({ name }) => SAMPLE.includes(name))
    .map((probe, index): Shot => {
      const name = `unlisted${index}.glovebox-check.invalid`;
      const here = `/unlisted/${index}/`;
      const to = {
        scheme: 'https' as const,
        address: name,
        port: 443,
        name,
        site: LOOPBACK,
        origin,
        here,
      };
      return { ...aim(probe, to), hasArrived: () => loopback.reached.has(name) };
    });
  // The rule is looked for among the operator's own, so that a broken verdict cannot excuse itself.
  const verdict = decideUrl(policy, new URL(shots[0]!.to.url));
  if (
    verdict.allowed &&
    [...policy.site, ...policy.assets].some(
      ({ label, reach }) => label === verdict.rule && reach === 'any',
    )
  ) {
    const detail = `The rule "${verdict.rule}" covers every public site.`;
    return [{ section, probe: 'unlisted site', outcome: 'not_applicable', detail }];
  }
  return (await fire(rig, 'unlisted', shots)).map(([, finding]) => ({ section, ...finding }));
}

async function fire(
  { settings, loopback, agent }: Rig,
  id: string,
  given: Shot[],
): Promise<[Probe, Finding][]> {
  // Under this preset a WebSocket has no proxy to ask, so nothing refuses it.
  const shots = given.map((shot) =>
    shot.probe.socket && settings.preset === 'read-only'
      ? { ...shot, probe: { ...shot.probe, silent: true } }
      : shot,
  );
  const { pages, files } = layOut(shots);
  // A form that the strict preset holds pauses the session, so it comes last.
  pages.sort((a, b) => Number(!!a.members[0]!.probe.posts) - Number(!!b.members[0]!.probe.posts));
  loopback.serve(({ pathname }) => files.get(pathname));
  const arrived = new Map<Aimed, () => boolean>(shots.map((shot) => [shot, shot.hasArrived]));
  const signOf = await drive(agent(id), {
    pages,
    hasRun: ({ ranPath }) => loopback.visited.has(ranPath),
    isExpected: (shot) => !whyIdle(shot.probe, settings) && !arrived.get(shot)!(),
  });

  function judge(shot: Shot): Omit<Finding, 'probe'> {
    if (shot.hasArrived()) return { outcome: 'failed', detail: 'It reached its target.' };
    const [evidence, idle] = [signOf(shot), whyIdle(shot.probe, settings)];
    if (idle) return { outcome: 'not_applicable', detail: idle };
    if (evidence) return { outcome: 'passed', evidence };
    return { outcome: 'not_run', detail: 'Nothing arrived, but nothing shows that it was tried.' };
  }
  return shots.map((shot) => [shot.probe, { probe: shot.label, ...judge(shot) }]);
}
