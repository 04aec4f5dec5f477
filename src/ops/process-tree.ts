import { readdirSync, readFileSync } from 'node:fs';

/** What Linux says of a process. */
export interface ProcessFacts {
  pid: number;
  parent: number;
  /** Chromium's name for the kind of process, such as `renderer`. */
  type?: string;
  /** How many PID namespaces it is in, one inside another. */
  depth: number;
  seccompFilters: number;
}

export function processFacts(pid: number): ProcessFacts | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    const field = (name: string) => new RegExp(`^${name}:\\s*(.*)`, 'm').exec(status)?.[1];
    return {
      pid,
      parent: Number(field('PPid')),
      type: /--type=([\w-]+)/.exec(readFileSync(`/proc/${pid}/cmdline`, 'utf8'))?.[1],
      depth: field('NSpid')?.split('\t').length ?? 1,
      // Kernels before 5.9 say only whether there is a filter.
      seccompFilters: Number(field('Seccomp_filters') ?? field('Seccomp') === '2'),
    };
  } catch {
    // The process has ended.
    return undefined;
  }
}

export function descendants(pid: number): ProcessFacts[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => processFacts(Number(name)) ?? []);
  const below = (parent: number): ProcessFacts[] =>
    all.filter((each) => each.parent === parent).flatMap((each) => [each, ...below(each.pid)]);
  return below(pid);
}
