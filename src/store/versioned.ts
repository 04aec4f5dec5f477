import { z } from 'zod';
import { Refusal } from '../model/refusal.ts';

const Versioned = z.object({ version: z.int().positive() });

/** Reads a JSON document whose `version` is at most `newest`. No error quotes its content. */
export function parseVersioned<T>(
  file: string,
  text: string,
  newest: number,
  schema: z.ZodType<T>,
): T {
  const json = parseJson(text);
  const version = Versioned.safeParse(json).data?.version;
  if (version === undefined) throw damaged(file, 'it is not JSON with a version');
  if (version > newest) {
    throw new Refusal(
      'unavailable',
      `${file} has format version ${version}, from a newer Glovebox. This one reads up to ${newest}.`,
      'The file is untouched. The operator must upgrade Glovebox to use it.',
    );
  }
  const { data, error } = schema.safeParse(json);
  if (error) throw damaged(file, `${error.issues[0]!.path.join('.')} is missing or wrong`);
  return data;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function damaged(file: string, how: string): Refusal {
  return new Refusal(
    'unavailable',
    `${file} is damaged: ${how}.`,
    'The file is untouched. The operator must restore it from a backup, or move it away to start afresh.',
  );
}
