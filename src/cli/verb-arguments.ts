import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import type { Schema, ToolListing } from '../mcp/listing.ts';

const BOOLEANS = new Map([
  ...['true', 'yes', 'accept'].map((word) => [word, true] as const),
  ...['false', 'no', 'dismiss'].map((word) => [word, false] as const),
]);

/** Up to the first `=` outside quotes, since a control's name may hold one. */
const FIELD = /^((?:[^="]|"(?:[^"\\]|\\.)*")+)=(.*)$/s;

/** Gives `command` the tool's arguments: `positional` ones in order, and flags for the rest. */
export function declareArguments(command: Command, { schema, positional }: ToolListing): void {
  const { properties = {}, required = [] } = schema;

  for (const key of positional) {
    const property = properties[key] ?? {};
    const name = kebab(key) + (property.type === 'array' ? '...' : '');
    const usage = required.includes(key) ? `<${name}>` : `[${name}]`;
    const help = property.type === 'boolean' ? 'yes or no' : describe(property);
    command.addArgument(new Argument(usage, help).argParser(parser(property)));
  }

  for (const [key, property] of Object.entries(properties)) {
    if (positional.includes(key) && required.includes(key)) continue;
    const option =
      property.type === 'boolean'
        ? new Option(`--${kebab(key)}`, describe(property))
        : new Option(`--${kebab(key)} <value>`, describe(property)).argParser(parser(property));
    // An optional argument may also be given by name, which is how to skip the one before it.
    command.addOption(option.hideHelp(positional.includes(key)));
  }
}

/** The parsed command line as the tool's arguments. Whether they are valid is for the broker. */
export function readArguments(command: Command, tool: ToolListing): Record<string, unknown> {
  const args: Record<string, unknown> = {};
  for (const key of Object.keys(tool.schema.properties ?? {})) {
    const index = tool.positional.indexOf(key);
    const placed: unknown = index < command.args.length ? command.processedArgs[index] : undefined;
    const named: unknown = command.getOptionValue(key);
    if (placed !== undefined && named !== undefined) {
      command.error(`error: ${kebab(key)} is given both as an argument and as a flag`);
    }
    const value = placed ?? named;
    if (value !== undefined) args[key] = value;
  }
  return args;
}

function parser(schema: Schema): (word: string, earlier: unknown) => unknown {
  const { type, items = {} } = schema;
  if (type !== 'array') return (word) => parseWord(word, schema);
  return (word, earlier = []) => [earlier, parseWord(word, items)].flat();
}

function parseWord(word: string, { type }: Schema): unknown {
  switch (type) {
    case 'number':
    case 'integer':
      if (word.trim() !== '' && Number.isFinite(Number(word))) return Number(word);
      throw new InvalidArgumentError('It must be a number.');
    case 'boolean':
      if (BOOLEANS.has(word.toLowerCase())) return BOOLEANS.get(word.toLowerCase());
      throw new InvalidArgumentError('It must be yes or no.');
    case 'object':
      return parseField(word);
    default:
      return word;
  }
}

function parseField(word: string): unknown {
  if (/^\s*[[{]/.test(word)) {
    try {
      return JSON.parse(word);
    } catch {
      throw new InvalidArgumentError('It is not valid JSON.');
    }
  }
  const [, target, value] = FIELD.exec(word) ?? [];
  if (target === undefined) throw new InvalidArgumentError('Write it as TARGET=VALUE.');
  return { target, value };
}

function describe({ type, description, enum: values, items }: Schema): string {
  return [
    description,
    (values ?? items?.enum)?.join(', '),
    items?.type === 'object' && 'each TARGET=VALUE, or JSON',
    type === 'array' && items?.type !== 'object' && 'repeatable',
  ]
    .filter(Boolean)
    .join('; ');
}

function kebab(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
