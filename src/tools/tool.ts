import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { shorten } from '../guards/text.ts';
import { Refusal } from '../model/refusal.ts';
import type { Report } from '../model/report.ts';
import type { Call } from '../session/call.ts';
import type { Job, Session } from '../session/session.ts';

/** `reads` changes nothing, `acts` works the page, and `sends` opens an address that the agent chose. */
type Effect = 'reads' | 'acts' | 'sends';

/** A job takes its turn on the page. Other work is about the session, and goes on while that is paused. */
export type Work =
  { job: Job } | { outOfTurn(session: Session, signal?: AbortSignal): Promise<Report> };

export interface Tool {
  name: `browser_${string}`;
  /** Its command in the shell. */
  verb: string;
  description: string;
  effect: Effect;
  schema: z.ZodObject;
  /** The arguments that the shell takes in order. */
  positional: readonly string[];
  /** Checks the arguments, and gives the work that they ask for. Undefined ends the session. */
  run(args: Record<string, unknown>): Work | undefined;
}

interface Definition<Listed extends z.ZodRawShape, Unlisted extends z.ZodRawShape> extends Pick<
  Tool,
  'name' | 'verb' | 'description' | 'effect'
> {
  args: Listed;
  /** Accepted for Playwright MCP's users, but not worth their tokens in every listing. */
  unlisted?: Unlisted;
  positional?: readonly (keyof Listed & string)[];
  handle?(call: Call, args: z.output<z.ZodObject<Listed & Unlisted>>): Promise<Report>;
  outOfTurn?(
    session: Session,
    args: z.output<z.ZodObject<Listed & Unlisted>>,
    signal?: AbortSignal,
  ): Promise<Report>;
}

const MAX_TEXT = 1_000_000;

export const target = z.string().trim().min(1).max(2000);
export const text = z.string().max(MAX_TEXT);
/** Models and scripts often give a number or a boolean where a field's value is meant. */
export const value = z.preprocess(
  (given) => (typeof given === 'number' || typeof given === 'boolean' ? String(given) : given),
  text,
);
export const filename = z.string().min(1).max(1000).optional();
export const coordinate = z.number().min(0).optional();

export function defineTool<
  Listed extends z.ZodRawShape,
  Unlisted extends z.ZodRawShape = Record<never, never>,
>({
  args,
  unlisted,
  positional = [],
  handle,
  outOfTurn,
  ...about
}: Definition<Listed, Unlisted>): Tool {
  const accepted = z.strictObject({ ...args, ...unlisted } as Listed & Unlisted);
  return {
    ...about,
    schema: z.object(args),
    positional,
    run(given) {
      const parsed = accepted.safeParse(withTargets(given));
      if (!parsed.success) throw invalid(parsed.error.issues[0]!, Object.keys(args));
      const { target: one, startTarget } = parsed.data as { target?: string; startTarget?: string };
      if (outOfTurn)
        return { outOfTurn: (session, signal) => outOfTurn(session, parsed.data, signal) };
      const job: Job = (call) => {
        call.turnTo(one ?? startTarget);
        return handle!(call, parsed.data);
      };
      return handle && { job };
    },
  };
}

/** `ref` means `target`, the descriptive `element` means nothing, and null means not given. */
export function withTargets(given: unknown): unknown {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) return given;
  const entries = Object.entries(given)
    .filter(([key, entry]) => entry !== null && !/^(?:element|startElement|endElement)$/.test(key))
    .map(([key, entry]) => [
      key.replace(/^ref$/, 'target').replace(/^(start|end)Ref$/, '$1Target'),
      entry,
    ]);
  return Object.fromEntries(entries);
}

function invalid(issue: z.core.$ZodIssue, names: string[]): Refusal {
  const all = names.length > 0 ? `It takes ${names.join(', ')}.` : 'It takes no arguments.';
  if (issue.code !== 'unrecognized_keys') {
    return new Refusal('invalid_input', `${issue.path.join('.')}: ${issue.message}.`, all);
  }
  const key = shorten(issue.keys[0]!, 40);
  const guess = names.length > 0 ? `Did you mean ${closest(key, names)}? ` : '';
  return new Refusal(
    'invalid_input',
    `This tool has no argument ${JSON.stringify(key)}.`,
    guess + all,
  );
}
