import { createHash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../model/refusal.ts';
import { ListFile } from './list-file.ts';
import { checkName } from './names.ts';

interface TokenInfo {
  name: string;
  operator: boolean;
  created_at: string;
  expires_at?: string;
}

const VERSION = 1;
const StoredToken = z.looseObject({
  name: z.string(),
  sha256: z.string(),
  operator: z.boolean(),
  created_at: z.string(),
  expires_at: z.iso.datetime().optional(),
});

/** Bearer tokens. Only their hashes are kept. */
export class Tokens {
  readonly #file = new ListFile('tokens.json', VERSION, StoredToken);

  /** Returns the new token, which cannot be shown again. */
  async add(
    name: string,
    { operator = false, expires }: { operator?: boolean; expires?: Date } = {},
  ): Promise<string> {
    checkName(name);
    const token = `gbx_${randomBytes(32).toString('base64url')}`;
    const stored = {
      name,
      sha256: digest(token),
      operator,
      created_at: new Date().toISOString(),
      expires_at: expires?.toISOString(),
    };
    await this.#file.change((tokens) => {
      if (!tokens.some((each) => each.name === name)) return [...tokens, stored];
      throw new Refusal(
        'invalid_input',
        `A token named ${name} exists.`,
        'Remove it first, or choose another name.',
      );
    });
    return token;
  }

  /** Expired ones too. */
  list(): TokenInfo[] {
    return this.#file.read().map(({ name, operator, created_at, expires_at }) => ({
      name,
      operator,
      created_at,
      expires_at,
    }));
  }

  remove(name: string): Promise<boolean> {
    return this.#file.removeWhere((token) => token.name === name);
  }

  verify(token: string): { name: string; operator: boolean } | undefined {
    // Comparing hashes may take uneven time: that tells nothing about a token that would match.
    const sha256 = digest(token);
    const found = this.#file.current().find((each) => each.sha256 === sha256);
    return found && !hasExpired(found) ? { name: found.name, operator: found.operator } : undefined;
  }
}

export function hasExpired({ expires_at }: TokenInfo): boolean {
  return expires_at !== undefined && Date.parse(expires_at) <= Date.now();
}

/** 256 random bits cannot be guessed, so they need no salt and no slow hash. */
function digest(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}
