import { z } from 'zod';
import { ListFile } from './list-file.ts';
import { canonicalOrigin, requireOrigin } from './origin.ts';

export interface Grant {
  origin: string;
  kind: 'site' | 'assets';
  granted_by: string;
  granted_at: string;
}

const VERSION = 1;
const StoredGrant = z.looseObject({
  // Read as a rule, anything else could cover more than one origin.
  origin: z.string().refine((origin) => canonicalOrigin(origin) === origin),
  kind: z.enum(['site', 'assets']),
  granted_by: z.string(),
  granted_at: z.string(),
});

/** The origins that the operator has allowed for good. */
export class Grants {
  readonly #file = new ListFile<Grant>('grants.json', VERSION, StoredGrant);

  /** The same array until the file changes. A file that cannot be used grants nothing. */
  list(): Grant[] {
    return this.#file.current();
  }

  /** Like `list`, but throws when the file cannot be used. */
  read(): Grant[] {
    return this.#file.read();
  }

  async add(grant: Grant): Promise<void> {
    const origin = requireOrigin(grant.origin);
    await this.#file.change((grants) =>
      grants.some((each) => each.origin === origin && each.kind === grant.kind)
        ? undefined
        : [...grants, { ...grant, origin }],
    );
  }

  /** Removes the origin's grants of both kinds. */
  async remove(address: string): Promise<boolean> {
    const origin = requireOrigin(address);
    return this.#file.removeWhere((grant) => grant.origin === origin);
  }
}
