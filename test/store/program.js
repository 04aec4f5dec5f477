import { Command } from 'commander';
import { exitStatus } from '../../src/cli/output.ts';
import { addStoreCommands } from '../../src/cli/store-commands.ts';

const program = new Command('glovebox').exitOverride().option('--session <name>').option('--json');
addStoreCommands(program);
await program.parseAsync().catch(({ code, message, next }) => {
  if (next) console.error(`${code}: ${message}\n${next}`);
  process.exitCode = next ? exitStatus(code) : 2;
});
