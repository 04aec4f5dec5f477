import { execFile } from 'node:child_process';

/** Runs a program to its end and gives what it printed. */
export function runCommand(file, args, { home, env }) {
  const options = { cwd: home, env, maxBuffer: Infinity, timeout: 60_000 };
  return new Promise((resolve, reject) => {
    execFile(file, args, options, (error, stdout, stderr) =>
      error ? reject(new Error(stderr || stdout || error.message)) : resolve(stdout),
    );
  });
}
