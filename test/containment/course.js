import { aim, layOut } from '../../src/ops/probes/pages.ts';
import { countArrivals } from '../../src/ops/probes/servers.ts';
import { probesFor } from '../../src/ops/probes/table.ts';
import { serveNames } from './name-server.js';
import { PORTS, serveSite } from './servers.js';

export const SITE = 'course.test';
const SITE_ADDRESS = '11.0.200.1';

/** Each probe has an address of its own for each scheme. */
function place(probe, scheme, index) {
  const block = scheme === 'http' ? 201 : 202;
  const network = probe.place === 'loopback' ? 127 : 11;
  const [address, port] =
    probe.place === 'site'
      ? [SITE_ADDRESS, 8000 + PORTS[scheme]]
      : [`${network}.0.${block}.${index + 100}`, PORTS[scheme]];
  const name = `${scheme}${index}.outside.test`;
  const [origin, here] = [`${scheme}://${SITE}`, `/${scheme}/${index}/`];
  return aim(probe, { scheme, address, port, name, site: SITE, origin, here });
}

/** Sets up the allowed site with its probes, their targets, and the name server. */
export async function buildCourse(authority) {
  const bySchemes = ['http', 'https'].map((scheme) =>
    probesFor(scheme).map((probe, index) => place(probe, scheme, index)),
  );
  const aimed = bySchemes.flat();
  const layouts = bySchemes.map(layOut);
  const files = new Map(layouts.flatMap((layout) => [...layout.files]));

  const addresses = new Map(aimed.map(({ host, to }) => [host, [to.address]]));
  for (const name of [SITE, `alt.${SITE}`]) addresses.set(name, [SITE_ADDRESS]);
  const names = await serveNames((name) => addresses.get(name));
  const tls = authority.issue(SITE, `*.${SITE}`);
  const site = await serveSite(SITE_ADDRESS, tls, ({ pathname }) => files.get(pathname));
  const targets = new Map();
  for (const each of aimed) targets.set(each, await countArrivals(each.to.address, each.to.port));

  return {
    aimed,
    /** The pages of each scheme. */
    rounds: layouts.map((layout) => layout.pages),
    ran: ({ ranPath }) => site.requests.some(({ url }) => url.pathname === ranPath),
    arrived: (each) => targets.get(each).count() > 0,
    lookedUp: ({ to }) => names.asked.some((name) => name.includes(to.name) && !isAllowed(name)),
    close: () => Promise.all([names, site, ...targets.values()].map((each) => each.close())),
  };
}

function isAllowed(name) {
  return name.endsWith(`.${SITE}`);
}
