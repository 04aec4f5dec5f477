import { z } from 'zod';
import type { Tool } from '../tools/tool.ts';

/** The part of JSON Schema that tool arguments use. */
export interface Schema {
  type?: string;
  description?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** A tool as plain data, which can be read without loading zod or the tool itself. */
export interface ToolListing extends Omit<Tool, 'schema' | 'run'> {
  schema: Schema;
}

export function listTool(tool: Tool): ToolListing {
  const { name, verb, description, positional, effect } = tool;
  const schema = trim(z.toJSONSchema(tool.schema, { io: 'input' }) as Schema);
  return { name, verb, description, positional, effect, schema };
}

/** Every conversation pays for the listing, so bounds and defaults are left to the broker. */
function trim({ type, description, enum: values, items, properties, required }: Schema): Schema {
  const entries = properties && Object.entries(properties);
  return {
    type,
    description,
    enum: values,
    items: items && trim(items),
    properties: entries && Object.fromEntries(entries.map(([key, value]) => [key, trim(value)])),
    required,
  };
}
