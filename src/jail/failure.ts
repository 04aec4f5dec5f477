import { readFileSync } from 'node:fs';
import { Refusal } from '../model/refusal.ts';

/** The cause and the next move. The agent reads these, so the commands are left to the doctor. */
const PROBLEMS = {
  no_browser: ['No Chromium was found.', "Ask the operator to run Glovebox's setup."],
  bad_browser: [
    'The named browser is not a Chromium program that can be run.',
    'Ask the operator to name the program in its own folder, or none, so that one is found.',
  ],
  snap: [
    'The browser is a snap, which cannot run in isolation.',
    "Ask the operator to run Glovebox's setup, which downloads one that can.",
  ],
  no_libraries: [
    'The browser lacks a shared library.',
    "Ask the operator to run Glovebox's setup.",
  ],
  no_certutil: [
    'A company CA needs certutil, which is not installed.',
    "Ask the operator to run Glovebox's setup.",
  ],
  not_linux: ['The jail exists only on Linux.', 'Ask the operator to choose proxy isolation.'],
  no_bwrap: [
    'The jail needs bubblewrap, which is not installed.',
    "Ask the operator to run Glovebox's setup.",
  ],
  old_bwrap: [
    'The jail needs bubblewrap 0.7 or later, to limit the size of the profile.',
    'Ask the operator to upgrade bubblewrap, or to choose proxy isolation.',
  ],
  apparmor: [
    "AppArmor denies the user namespaces that the jail and Chromium's sandbox need.",
    "Ask the operator to add the AppArmor profile that Glovebox's doctor prints.",
  ],
  no_namespaces: [
    "User namespaces are not allowed here, as in a container or a coding agent's own sandbox. " +
      "The jail and Chromium's sandbox need them.",
    'Ask the operator to start Glovebox outside that sandbox, as an MCP server or a broker, or ' +
      "to let the container create user namespaces. Glovebox's doctor gives the steps.",
  ],
  only_root: [
    "Chromium's sandbox refuses root, and this container or sandbox has no other user to offer.",
    'Ask the operator to start Glovebox as an ordinary user, or outside that sandbox.',
  ],
  masked_proc: [
    'The jail may not mount its own /proc here, as in a container that masks parts of it.',
    'Ask the operator to unmask /proc for the container, or to choose proxy isolation.',
  ],
  unknown: [
    'The browser could not start.',
    "Ask the operator to run Glovebox's doctor, which shows the details.",
  ],
} as const;

export type Problem = keyof typeof PROBLEMS;

/** Why no browser started. `detail` may name paths on this machine, so it is for the operator. */
export class StartFailure extends Refusal {
  constructor(
    readonly problem: Problem,
    readonly detail = '',
  ) {
    super('unavailable', PROBLEMS[problem][0], PROBLEMS[problem][1]);
  }
}

const NAMESPACE_DENIED =
  /^bwrap: .*(namespace|[ug]id map|loopback|make \/ slave|pivot_root)|No usable sandbox|SUID sandbox helper|Failed to move to new namespace|sandbox\/linux\/services\/credentials/m;

/** Reads the cause from what bubblewrap or the browser printed as it failed. */
export function diagnose(stderr: string, appArmor = appArmorRestrictsNamespaces()): StartFailure {
  const failure = (problem: Problem) => new StartFailure(problem, stderr.trim());
  if (/^bwrap: Unknown option/m.test(stderr)) return failure('old_bwrap');
  if (/^bwrap: Can't mount proc/m.test(stderr)) return failure('masked_proc');
  if (/error while loading shared libraries/.test(stderr)) return failure('no_libraries');
  if (NAMESPACE_DENIED.test(stderr)) return failure(appArmor ? 'apparmor' : 'no_namespaces');
  return failure('unknown');
}

function appArmorRestrictsNamespaces(): boolean {
  try {
    const read = (file: string) => readFileSync(file, 'utf8');
    // A container sees its host's setting, but it is the container's seccomp filter that refuses.
    return (
      read('/proc/sys/kernel/apparmor_restrict_unprivileged_userns').trim() === '1' &&
      !/^Seccomp:\s*2/m.test(read('/proc/self/status'))
    );
  } catch {
    return false;
  }
}
