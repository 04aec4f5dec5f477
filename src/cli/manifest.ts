import { listTool } from '../mcp/listing.ts';
import type { Offer } from '../mcp/server.ts';
import { instructions } from '../tools/instructions.ts';
import { tools } from '../tools/table.ts';

/** What the doors know of the tools. It is made at build time, so that a verb starts quickly. */
export interface Manifest extends Offer {
  /** Tells two builds of one version apart. */
  build: string;
}

export function createManifest(version: string, build: string): Manifest {
  return { version, build, instructions, tools: tools.map(listTool) };
}
