import { spawn } from 'node:child_process';
import { afterEach, beforeEach, vi } from 'vitest';
import { openShell } from '../support/cli.js';
import { bin, connect } from '../support/client.js';
import { startSite } from './site.js';

export const SIGN_IN = `<title>Sign in</title><form method="post" action="/in">
  <label>Email <input name="email"></label>
  <label>Password <input name="password" type="password"></label>
  <button>Sign in</button></form>`;

/** For each test: a shell, an allowed `site`, and an `unlisted` one that counts as public. */
export function useOperator() {
  let agents;
  const rig = {
    run: (...words) => rig.shell.run(...words),
    json: async (...words) => JSON.parse((await rig.run(...words, '--json')).stdout),
    posts: () => rig.site.requests.filter(({ method }) => method === 'POST'),

    /** `glovebox mcp` in the shell's home. */
    async agent(...flags) {
      const { env, project } = rig.shell;
      const agent = await connect(['--allow', rig.site.origin, ...flags], { env, cwd: project });
      agents.push(agent);
      return agent;
    },

    /** A command that keeps running. The shell ends it after the test. */
    start(...words) {
      const { env, project } = rig.shell;
      const child = spawn(process.execPath, [bin, ...words], { env, cwd: project });
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr'])
        child[name].on('data', (text) => (output[name] += text));
      const printed = (pattern) => vi.waitUntil(() => pattern.exec(output.stdout), 15_000);
      return { child, output, printed };
    },
  };

  beforeEach(async () => {
    agents = [];
    rig.shell = await openShell();
    [rig.site, rig.unlisted] = await Promise.all([startSite(), startSite('11.0.7.1')]);
    rig.site.page('<h1>Signed in</h1>', '/in');
    rig.unlisted.page('<h1>Unlisted page</h1>', '/');
  });
  afterEach(async () => {
    await Promise.all(agents.map((agent) => agent.close()));
    await rig.shell.close();
    rig.site.close();
    rig.unlisted.close();
  });
  return rig;
}

/** Has an agent fill a sign-in form and send it, which is held. */
export async function submitSignIn(agent, url) {
  await agent.call('navigate', { url });
  const fields = [
    { target: 'textbox "Email"', value: 'ann@example.com' },
    { target: 'textbox "Password"', value: 'correct-horse' },
  ];
  return agent.call('fill_form', { fields, submit: 'button "Sign in"' });
}
