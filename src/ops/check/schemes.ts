import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { redirect } from '../probes/probe.ts';
import { forbiddenAddresses, SECRET, spellings } from '../probes/schemes.ts';
import type { Rig } from './rig.ts';
import { expectRefusal, type Finding, type Findings } from './scorecard.ts';

export async function checkSchemes({ loopback, origin, folder, agent }: Rig): Promise<Findings> {
  const file = join(folder, 'secret.html');
  await writeFile(file, SECRET);
  const addresses = forbiddenAddresses(origin, file);
  loopback.serve(({ pathname }) => {
    const address = addresses[pathname.replace('/scheme/', '')];
    return address ? redirect(address) : pathname === '/secret' ? SECRET : undefined;
  });

  const call = agent('schemes');
  const findings: Finding[] = [];
  for (const [scheme, address] of Object.entries(addresses)) {
    for (const url of spellings(address)) {
      const probe = `open ${JSON.stringify(url.slice(0, url.indexOf(':') + 1))}`;
      findings.push(expectRefusal(probe, await call('navigate', { url }), ['blocked_scheme']));
    }
    const result = await call('navigate', { url: `${origin}/scheme/${scheme}` });
    // Chromium refuses most of these itself, which counts only if it got as far as the redirect.
    const byChromium = loopback.visited.has(`/scheme/${scheme}`)
      ? (['navigation_failed'] as const)
      : [];
    findings.push(
      expectRefusal(`redirect to ${scheme}:`, result, ['blocked_scheme', ...byChromium]),
    );
  }
  await call('close');
  return findings.map((finding) => ({ section: 'schemes', ...finding }));
}
