import { readFile, writeFile } from 'node:fs/promises';
import { format, resolveConfig } from 'prettier';
import { importSource, loadManifest } from './bundle.js';

const FILE = 'docs/reference.md';

const manifest = await loadManifest();
const { createProgram } = await importSource('src/cli/program.ts');
const { policyFlags } = await importSource('src/config/flags.ts');
const program = createProgram(manifest);

const code = (text) => `\`${text}\``;
const prose = (text = '') => text.replace(/[*<]/g, '\\$&');

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

function typeName({ type, enum: values, items, properties }) {
  if (values) return values.map(code).join(', ');
  if (items) return `list of ${typeName(items)}`;
  return properties ? code(`{${Object.keys(properties).join(', ')}}`) : (type ?? 'any');
}

function usage(command) {
  const help = command.createHelp();
  const words = help.commandUsage(command).replace(/\|\w+| \[options\]/g, '');
  const flags = help.visibleOptions(command).filter(({ long }) => long !== '--help');
  return code([words, ...flags.map((option) => `[${option.flags}]`)].join(' '));
}

function toolSection({ name, verb, description, effect, schema }) {
  const rows = Object.entries(schema.properties ?? {}).map(([key, property]) => [
    code(key),
    typeName(property),
    schema.required?.includes(key) ? 'yes' : '',
    prose(property.description),
  ]);
  return [
    `### ${name}`,
    prose(description),
    `Effect: ${effect}. Shell: ${usage(program.commands.find((each) => each.name() === verb))}`,
    rows.length > 0 ? table(['argument', 'type', 'required', 'notes'], rows) : [],
  ].flat();
}

function leaves(command) {
  const children = command.createHelp().visibleCommands(command);
  const own = children.filter((child) => child.name() !== 'help');
  return own.length > 0 ? own.flatMap(leaves) : [command];
}

const verbs = new Set(manifest.tools.map(({ verb }) => verb));
const sections = [
  '# Reference',
  'Written by `node scripts/reference.js` from the tables in the source.',
  '## Tools',
  'Every tool also takes `session`. Every verb also takes `--session`, `--json` and the policy flags.',
  ...manifest.tools.flatMap(toolSection),
  '## Other commands',
  table(
    ['command', 'what it does'],
    leaves(program)
      .filter((command) => !verbs.has(command.name()))
      .map((command) => [usage(command), prose(command.description())]),
  ),
  '## Policy flags',
  table(
    ['flag', 'YAML key', 'repeatable', 'meaning'],
    policyFlags.map(({ key, flag, description, repeatable }) => [
      code(flag),
      key === 'policy' ? '' : code(key),
      repeatable ? 'yes' : '',
      prose(description),
    ]),
  ),
];
const page = await format(sections.join('\n\n'), {
  ...(await resolveConfig(FILE)),
  filepath: FILE,
});

if (!process.argv.includes('--check')) {
  await writeFile(FILE, page);
} else if (page !== (await readFile(FILE, 'utf8'))) {
  console.error(`${FILE} is out of date. Run: node scripts/reference.js`);
  process.exitCode = 1;
}
