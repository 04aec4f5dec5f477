import { z } from 'zod';
import type { Settings } from '../config/settings.ts';
import { postJson } from '../egress/post-json.ts';

const Verdict = z.object({ injection: z.boolean() });

/** Asks the operator's model about a text. Whatever is not a clear answer in time is a failure. */
export async function classify(
  { classifier, classifierTimeoutMs }: Settings,
  text: string,
): Promise<'clean' | 'classifier' | 'classifier_failed'> {
  try {
    const response = await postJson(classifier!, { text }, classifierTimeoutMs);
    return Verdict.parse(await response.json()).injection ? 'classifier' : 'clean';
  } catch {
    return 'classifier_failed';
  }
}
