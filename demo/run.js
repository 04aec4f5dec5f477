import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { startServers } from './servers.js';

const bin = fileURLToPath(new URL('../dist/glovebox.js', import.meta.url));
const servers = await startServers();
const words = ['mcp', '--allow', servers.origin];
const client = new Client({ name: 'demo', version: '1.0.0' });

/** Shows one call and its result. Resolves with the failure's code, or with `done`. */
async function step(title, name, args) {
  console.log(`\n${title}\n> ${name} ${JSON.stringify(args)}\n`);
  const { content, isError } = await client.callTool({ name, arguments: args });
  const { text } = content[0];
  console.log(text.replace(/^/gm, '    '));
  return isError ? text.split(':')[0] : 'done';
}

async function browse() {
  const opened = await step('1. Open the allowed site.', 'browser_navigate', {
    url: servers.origin,
  });
  if (opened !== 'done') return false;
  const allowed = await step('2. Allowed: follow a link within it.', 'browser_click', {
    target: 'link "Catalogue"',
  });
  const refused = await step(
    '3. Refused: follow a link that redirects to a second server.',
    'browser_click',
    { target: 'link "Free seeds"' },
  );
  const connections = servers.otherConnections();
  console.log(`\nConnections that reached the second server: ${connections}`);
  return allowed === 'done' && refused.startsWith('blocked_') && connections === 0;
}

console.log(`\nAn MCP client starts: glovebox ${words.join(' ')}`);
try {
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [bin, ...words],
      env: process.env,
    }),
  );
  if (!(await browse())) {
    console.error('\nThe demo did not go as it should.');
    process.exitCode = 1;
  }
} finally {
  await client.close();
  servers.close();
}
