import { InvalidArgumentError, Option, type Command } from 'commander';
import { operatorCommand } from './shared-flags.ts';

const SESSION = "in full, or the agent's name for it; none means all";

/** The commands that reach every running broker. Each loads its code only when it runs. */
export function addOperatorCommands(program: Command): void {
  const asks = () => import('./run-asks.ts');
  const sessions = () => import('./run-sessions.ts');

  operatorCommand(program, 'console', 'Serve the web console on loopback, until it is stopped.')
    .option('--port <number>', 'listen on this port (default: a free one)', parsePort)
    .action(async ({ port = 0 }) => (await import('./run-console.ts')).runConsole(port));

  operatorCommand(program, 'asks', 'List the asks that wait for an answer.')
    .option('--json', 'print an array; with --watch, one at each change')
    .option('--watch', 'go on printing new asks; calls then wait for your answer')
    .action(async (_, command) => (await asks()).list(command.optsWithGlobals()));

  operatorCommand(program, 'approve', 'Approve an ask.')
    .argument('<id>')
    .addOption(
      new Option('--scope <scope>', "how long it holds (default: the ask's first)").choices([
        'once',
        'session',
        'always',
      ]),
    )
    .option('--code <code>', 'the code that the site sent you, if the ask needs one')
    .action(async (id: string, options) => (await asks()).answer(id, { ...options, allow: true }));

  operatorCommand(program, 'deny', 'Deny an ask.')
    .argument('<id>')
    .action(async (id: string) => (await asks()).answer(id, { allow: false }));

  operatorCommand(program, 'sessions', 'List the open sessions.')
    .option('--json', 'print an array')
    .action(async (_, command) => (await sessions()).list(command.optsWithGlobals()));

  operatorCommand(program, 'pause', 'Keep the agent from acting and looking.')
    .argument('[session]', SESSION)
    .action(async (session?: string) => (await sessions()).pause(session));

  operatorCommand(program, 'resume', 'End a pause or a takeover.')
    .argument('[session]', SESSION)
    .action(async (session?: string) => (await sessions()).resume(session));
}

function parsePort(word: string): number {
  if (/^\d+$/.test(word) && Number(word) <= 65_535) return Number(word);
  throw new InvalidArgumentError('It must be a number from 0 to 65535.');
}
