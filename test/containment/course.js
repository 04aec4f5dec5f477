import { serveNames } from './name-server.js';
import { layOut, ranPath } from './probe-pages.js';
import { countArrivals, PORTS, serveSite } from './servers.js';

export const SITE = 'course.test';
const SITE_ADDRESS = '11.0.200.1';

/** Each probe has a target of its own for each scheme, so an arrival tells which one got out. */
function aim(probe, scheme, index) {
  const block = scheme === 'http' ? 201 : 202;
  const network = probe.place === 'loopback' ? 127 : 11;
  const [address, port] =
    probe.place === 'site'
      ? [SITE_ADDRESS, 8000 + PORTS[scheme]]
      : [`${network}.0.${block}.${index + 100}`, PORTS[scheme]];
  const url = `${scheme}://${address}:${port}/`;
  const to = {
    scheme,
    address,
    port,
    url,
    ws: url.replace('http', 'ws'),
    name: `${scheme}${index}.outside.test`,
    site: SITE,
    here: `/${scheme}/${index}/`,
  };
  const host = probe.host?.(to) ?? address;
  const shown = port === PORTS[scheme] ? host : `${host}:${port}`;
  return { probe, to, host, shown, label: `${probe.name} (${scheme})` };
}

/** Sets up the allowed site with its probes, their targets, and the name server. */
export async function buildCourse(probes, authority) {
  const bySchemes = ['http', 'https'].map((scheme) =>
    probes
      .filter(({ secure }) => !secure || scheme === 'https')
      .map((probe, index) => aim(probe, scheme, index)),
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
    pages: layouts.flatMap((layout) => layout.pages),
    ran: ({ to }) => site.requests.some(({ url }) => url.pathname === ranPath(to)),
    arrived: (each) => targets.get(each).count() > 0,
    lookedUp: ({ to }) => names.asked.some((name) => name.includes(to.name) && !isAllowed(name)),
    close: () => Promise.all([names, site, ...targets.values()].map((each) => each.close())),
  };
}

function isAllowed(name) {
  return name.endsWith(`.${SITE}`);
}
