import { peerFile, peerVersions } from '../install.js';
import { BROWSER_FLAGS } from './browser-flags.js';
import { connect } from './mcp.js';
import { refFinder } from './refs.js';

const QUIET = {
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1',
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
  CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY: '1',
};

async function start({ browser, home, env }) {
  const server = await connect(
    process.execPath,
    [
      peerFile('.bin/chrome-devtools-mcp'),
      '--headless',
      '--isolated',
      ...BROWSER_FLAGS.map((flag) => `--chrome-arg=${flag}`),
      `--executable-path=${browser}`,
      '--viewport=1280x720',
      '--no-usage-statistics',
      '--no-performance-crux',
      '--no-source-maps',
      // It takes an argument off every page tool, which also shortens the list of tools.
      '--no-page-id-routing',
    ],
    { home, env: { ...env, ...QUIET } },
  );
  const snapshot = () => server.text('take_snapshot');
  const click = (uid) => server.text('click', { uid, includeSnapshot: true });
  const pageIds = new Map();

  return {
    open: (url) => server.text('navigate_page', { url }).then(snapshot),
    snapshot,
    target: refFinder((control) => `uid=(\\S+) ${control}`),
    click,
    async submit(fields, button) {
      const elements = fields.map(({ target, value }) => ({ uid: target, value }));
      await server.text('fill_form', { elements });
      return click(button);
    },
    screenshot: () => server.image('take_screenshot', { format: 'jpeg' }),
    async openSession(name, url) {
      const pages = await server.text('new_page', { url, isolatedContext: name });
      pageIds.set(name, Number(/^(\d+): .*\[selected\]/m.exec(pages)[1]));
      return snapshot();
    },
    async closeSession(name) {
      await server.text('select_page', { pageId: 1 });
      await server.text('close_page', { pageId: pageIds.get(name) });
    },
    pids: () => [server.pid],
    listTools: server.listTools,
    close: server.close,
  };
}

export const devtools = {
  id: 'devtools',
  title: 'DevTools',
  setting: `chrome-devtools-mcp ${peerVersions['chrome-devtools-mcp']}`,
  isPeer: true,
  sharesOneBrowser: true,
  start,
};
