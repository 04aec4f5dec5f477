import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { Refusal } from '../model/refusal.ts';

const MAX_PIPED_BYTES = 16 * 1024;

/** One secret per label: typed unseen on a terminal, or else one per line of stdin. */
export async function readSecrets(labels: string[]): Promise<string[]> {
  const answers = process.stdin.isTTY ? await typedSecrets(labels) : await pipedLines();
  const missing = labels.find((_, index) => !answers[index]);
  if (missing || answers.length > labels.length) {
    throw new Refusal(
      'invalid_input',
      missing ? `No ${missing} was given.` : 'Stdin has more lines than there are secrets to read.',
      `Give the ${labels.join(', then the ')} at the prompt, or on stdin with a line for each.`,
    );
  }
  return answers;
}

/** Asks a question on the terminal. Ctrl-C and Ctrl-D answer with nothing. */
export async function askLine(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.setPrompt(question);
  terminal.prompt();
  const { value = '', done } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  if (done) process.stderr.write('\n');
  return value;
}

async function typedSecrets(labels: string[]): Promise<string[]> {
  // Readline turns the terminal's echo off, and its own goes nowhere.
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({
    input: process.stdin,
    output,
    terminal: true,
    historySize: 0,
  });
  // One reader for all, so that a paste of two lines loses neither.
  const lines = terminal[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const label of labels) {
      process.stderr.write(`Enter the ${label} (not shown): `);
      const { value, done } = await lines.next();
      process.stderr.write('\n');
      if (done) throw new Refusal('cancelled', 'The prompt was cancelled.', 'Nothing was stored.');
      answers.push(value);
    }
    return answers;
  } finally {
    terminal.close();
  }
}

async function pipedLines(): Promise<string[]> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_PIPED_BYTES) throw unreadable('is longer than 16 KB');
  }
  try {
    const lines = new TextDecoder('utf-8', { fatal: true }).decode(bytes).split(/\r?\n/);
    return lines.slice(0, lines.findLastIndex(Boolean) + 1);
  } catch {
    throw unreadable('is not UTF-8 text');
  }
}

function unreadable(why: string): Refusal {
  return new Refusal('invalid_input', `Stdin ${why}.`, 'Send only the secrets, a line for each.');
}
