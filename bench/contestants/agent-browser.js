import { chmod, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { peerFile, peerVersions } from '../install.js';
import { BROWSER_FLAGS } from './browser-flags.js';
import { runCommand } from './command.js';
import { connect } from './mcp.js';
import { refFinder } from './refs.js';

/** The native program itself: the package's own entry would add a Node start to each call. */
const BINARY = peerFile(`agent-browser/bin/agent-browser-linux-${process.arch}`);
/** Its shortest snapshot that keeps the page's text. */
const SNAPSHOT = 'snapshot --compact';

/** Its click returns before a form's navigation starts, and only a wait makes the answer right. */
const WAIT_FOR_FORM = 'wait --url **/saved';

async function start({ browser, home, env }, isBatched = true) {
  await chmod(BINARY, 0o755);
  const setting = {
    home,
    env: {
      ...env,
      AGENT_BROWSER_EXECUTABLE_PATH: browser,
      AGENT_BROWSER_ARGS: BROWSER_FLAGS.join(','),
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
      // Ends a daemon that a killed benchmark has left behind.
      AGENT_BROWSER_IDLE_TIMEOUT_MS: '600000',
    },
  };
  const sessions = new Set();
  function run(session, args) {
    sessions.add(session);
    return runCommand(BINARY, ['--session', session, ...args], setting);
  }
  async function act(steps, session = 'first') {
    const batch = (some) => run(session, ['batch', '--bail', ...some]);
    if (isBatched) return batch([...steps, SNAPSHOT]);
    for (const step of steps) await batch([step]);
    return batch([SNAPSHOT]);
  }
  const snapshot = () => run('first', SNAPSHOT.split(' '));
  async function closeSession(session) {
    await run(session, ['close']);
    sessions.delete(session);
  }
  const daemon = async (session) =>
    JSON.parse(await run(session, ['session', 'info', '--json'])).data.pid;

  return {
    open: (url) => act([`open ${url}`]),
    snapshot,
    target: refFinder((control) => `${control}.*?ref=(\\w+)`),
    click: (ref) => act([`click @${ref}`]),
    submit: (fields, button) =>
      act([
        ...fields.map(({ target, value }) => `fill @${target} ${value}`),
        `click @${button}`,
        WAIT_FOR_FORM,
      ]),
    async screenshot() {
      const file = join(home, 'screenshot.jpg');
      await run('first', ['screenshot', '--screenshot-format', 'jpeg', file]);
      return readFile(file);
    },
    openSession: (name, url) => act([`open ${url}`], name),
    closeSession,
    pids: () => Promise.all([...sessions].map(daemon)),
    async listTools() {
      const server = await connect(BINARY, ['mcp'], setting);
      return server.listTools().finally(server.close);
    },
    close: () => Promise.all([...sessions].map(closeSession)),
  };
}

export const agentBrowser = {
  id: 'agent-browser',
  title: 'agent-browser',
  // Its MCP server runs this same CLI once for each call, and is slower.
  setting: `${peerVersions['agent-browser']}, through its native CLI with each row's steps in one batch`,
  isPeer: true,
  start,
  startCli: start,
};

export const agentBrowserStepwise = {
  ...agentBrowser,
  id: 'agent-browser-steps',
  title: 'a-b, steps',
  setting: 'agent-browser with one CLI call for each step, and one for the snapshot',
  differsInActionsOnly: true,
  start: (setting) => start(setting, false),
};
