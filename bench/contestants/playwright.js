import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { peerFile, peerVersions } from '../install.js';
import { BROWSER_FLAGS } from './browser-flags.js';
import { connect } from './mcp.js';
import { refFinder } from './refs.js';

const starter = (flags) => async (setting) => {
  const config = join(setting.home, 'config.json');
  await writeFile(config, JSON.stringify({ browser: { launchOptions: { args: BROWSER_FLAGS } } }));
  const server = await connect(
    process.execPath,
    [
      peerFile('@playwright/mcp/cli.js'),
      '--headless',
      '--isolated',
      '--no-sandbox',
      `--config=${config}`,
      `--executable-path=${setting.browser}`,
      '--viewport-size=1280x720',
      // An action would only write its snapshot to a file, so asking for one afterwards is faster.
      '--snapshot-mode=none',
      '--codegen=none',
      ...flags,
    ],
    setting,
  );
  const snapshot = () => server.text('browser_snapshot');
  const act = (tool, input) => server.text(tool, input).then(snapshot);
  const click = (target) => act('browser_click', { target });

  return {
    open: (url) => act('browser_navigate', { url }),
    snapshot,
    target: refFinder((control) => `${control}.*?\\[ref=(\\w+)\\]`),
    click,
    async submit(fields, button) {
      const typed = fields.map((field) => ({ ...field, name: 'field', type: 'textbox' }));
      await server.text('browser_fill_form', { fields: typed });
      return click(button);
    },
    screenshot: () => server.image('browser_take_screenshot', { type: 'jpeg' }),
    openSession: (name, url) => act('browser_tabs', { action: 'new', url, isolatedContext: name }),
    closeSession: () => server.text('browser_tabs', { action: 'close' }),
    pids: () => [server.pid],
    listTools: server.listTools,
    close: server.close,
  };
};

export const playwright = {
  id: 'playwright',
  title: 'Playwright',
  setting: `Playwright MCP ${peerVersions['@playwright/mcp']} with no wait after an action`,
  isPeer: true,
  sharesOneBrowser: true,
  start: starter(['--timeout-settle=0']),
};

export const playwrightWaiting = {
  ...playwright,
  id: 'playwright-waiting',
  title: '(waiting)',
  setting: 'Playwright MCP with its default wait of 500 ms',
  differsInActionsOnly: true,
  start: starter([]),
};
