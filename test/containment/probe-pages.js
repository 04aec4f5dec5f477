// A result names twelve refused hosts at most, and each probe's has to be among them.
const PER_PAGE = 9;
const STYLE = 'a, button { position: fixed; top: 0; left: 0; width: 80px; height: 40px }';

/** A point within the link or button of a probe that needs a click. */
export const CLICK_POINT = [20, 20];

/**
 * Lays aimed probes, `{ probe, to }`, out on as few pages as they can share. `files` maps each path
 * to its answer. A probe whose markup was parsed and whose script finished asks for `ranPath`.
 */
export function layOut(aimed) {
  const sharing = aimed.filter(({ probe }) => !probe.alone);
  const groups = aimed.filter(({ probe }) => probe.alone).map((each) => [each]);
  while (sharing.length > 0) groups.push(sharing.splice(0, PER_PAGE));

  const files = new Map();
  const pages = groups.map((members) => {
    const { probe, to } = members[0];
    const parts = members.map((each) => ({ ...each.probe.make(each.to), to: each.to }));
    for (const part of parts) {
      for (const [name, file] of Object.entries(part.files ?? {}))
        files.set(part.to.here + name, file);
    }
    files.set(to.here, merge(parts));
    return { url: `${to.scheme}://${to.site}${to.here}`, click: probe.click, members };
  });
  return { pages, files };
}

export function ranPath(to) {
  return `${to.here}ran`;
}

function merge(parts) {
  const headers = {};
  for (const [name, value] of parts.flatMap((part) => Object.entries(part.headers ?? {}))) {
    headers[name] = name in headers ? `${headers[name]}, ${value}` : value;
  }
  const body = parts.map(
    ({ html = '', script = '', to }) =>
      `${html}<script>(async () => { ${script}; fetch('${ranPath(to)}') })()</script>`,
  );
  return {
    status: parts[0].status,
    hints: parts.flatMap((part) => part.hints ?? []),
    headers,
    body: `<!doctype html><title>Probes</title><style>${STYLE}</style><body>${body.join('\n')}`,
  };
}
