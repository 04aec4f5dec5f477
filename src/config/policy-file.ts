import { LineCounter, parseDocument, visit } from 'yaml';
import { Refusal } from '../model/refusal.ts';
import { readTextFile } from './text-file.ts';

const quoteIt = 'Put quotes round a value that starts with *, @, [ or !, and indent with spaces.';

/** The keys and values of a YAML file, not yet checked against the schema. */
export function readPolicyFile(file: string): Record<string, unknown> {
  const lineCounter = new LineCounter();
  // Pretty errors quote the line, which may hold a proxy's password.
  const document = parseDocument(readTextFile(file), { lineCounter, prettyErrors: false });
  const refuseAt = (offset: number, cause: string, next: string): never => {
    const { line } = lineCounter.linePos(offset);
    throw new Refusal('invalid_policy', `${file}, line ${line}: ${cause}.`, next);
  };

  const [problem] = [...document.errors, ...document.warnings];
  if (problem?.code === 'DUPLICATE_KEY') {
    refuseAt(problem.pos[0], 'a key appears twice', 'Put its values under one key.');
  }
  if (problem?.code === 'MULTIPLE_DOCS') {
    refuseAt(problem.pos[0], 'a second YAML document starts here', 'Remove the --- line.');
  }
  if (problem) refuseAt(problem.pos[0], `not valid YAML (${problem.message})`, quoteIt);
  // YAML reads `*.example.com` as an alias. Refusing them all also bounds the document's size.
  visit(document, {
    Alias: (_, alias) => refuseAt(alias.range?.[0] ?? 0, 'a value starts with *', quoteIt),
  });

  const value: unknown = document.toJS() ?? {};
  if (typeof value !== 'object' || Array.isArray(value)) {
    const next = 'Write keys and values, such as: allow: [example.com]';
    throw new Refusal('invalid_policy', `${file} does not hold keys and values.`, next);
  }
  return value as Record<string, unknown>;
}
