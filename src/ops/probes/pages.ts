import type { Part, Probe, Target } from './probe.ts';
import type { Reply } from './servers.ts';

// A result names twelve refused hosts at most, and each probe's has to be among them.
const PER_PAGE = 9;
const STYLE = 'a, button { position: fixed; top: 0; left: 0; width: 80px; height: 40px }';

/** A probe with a target of its own, so that an arrival tells which one got out. */
export interface Aimed {
  probe: Probe;
  to: Target;
  host: string;
  /** How a result names the target. */
  shown: string;
  label: string;
  /** The page asks for this path once the probe's markup is parsed and its script has finished. */
  ranPath: string;
}

export interface Page {
  url: string;
  click?: boolean;
  members: Aimed[];
}

export function aim(probe: Probe, place: Omit<Target, 'url' | 'ws'>): Aimed {
  const { scheme, address, port, here } = place;
  const url = `${scheme}://${address}:${port}/`;
  const to = { ...place, url, ws: url.replace('http', 'ws') };
  const host = probe.host?.(to) ?? address;
  const shown = new URL(`${scheme}://${host}:${port}`).host;
  return { probe, to, host, shown, label: `${probe.name} (${scheme})`, ranPath: `${here}ran` };
}

/** Lays probes of one origin out on as few pages as they can share. `files` has each path's reply. */
export function layOut(aimed: Aimed[]): { pages: Page[]; files: Map<string, Reply> } {
  const sharing = aimed.filter(({ probe }) => !probe.alone);
  const groups = aimed.filter(({ probe }) => probe.alone).map((each) => [each]);
  while (sharing.length > 0) groups.push(sharing.splice(0, PER_PAGE));

  const files = new Map<string, Reply>();
  const pages = groups.map((members) => {
    const { probe, to } = members[0]!;
    const parts = members.map((each) => {
      const part = each.probe.make(each.to);
      for (const [name, file] of Object.entries(part.files ?? {}))
        files.set(each.to.here + name, file);
      return { ...part, ranPath: each.ranPath };
    });
    files.set(to.here, merge(parts));
    return { url: to.origin + to.here, click: probe.click, members };
  });
  return { pages, files };
}

function merge(parts: (Part & Pick<Aimed, 'ranPath'>)[]): Reply {
  const headers: Record<string, string> = {};
  for (const [name, value] of parts.flatMap((part) => Object.entries(part.headers ?? {}))) {
    headers[name] = name in headers ? `${headers[name]}, ${value}` : value;
  }
  const body = parts.map(
    ({ html = '', script = '', ranPath }) =>
      `${html}<script>(async () => { ${script}; fetch('${ranPath}') })()</script>`,
  );
  return {
    status: parts[0]!.status,
    hints: parts.flatMap((part) => part.hints ?? []),
    headers,
    body: `<!doctype html><title>Probes</title><style>${STYLE}</style><body>${body.join('\n')}`,
  };
}
