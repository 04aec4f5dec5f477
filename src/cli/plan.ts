import { gloveboxPaths } from '../config/paths.ts';
import { doorAddress } from '../rpc/address.ts';
import type { NamedPolicy } from '../rpc/agent-requests.ts';
import type { Plan } from '../rpc/host.ts';
import { findProject } from '../rpc/project.ts';

export function planBroker(build: string, named: NamedPolicy): Plan {
  const project = findProject(named.cwd);
  return { project, build, named, address: doorAddress(gloveboxPaths().runtime, project, 'agent') };
}
