import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/** Starts an MCP server on stdio. A tool's error is thrown, so that it is never timed as an answer. */
export async function connect(command, args, { home, env }) {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  const transport = new StdioClientTransport({ command, args, env, cwd: home, stderr: 'ignore' });
  await client.connect(transport);

  async function parts(name, input, type) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(`${name}: ${content[0]?.text}`);
    return content.filter((part) => part.type === type);
  }

  return {
    pid: transport.pid,
    text: async (name, input = {}) =>
      (await parts(name, input, 'text')).map((part) => part.text).join('\n'),
    image: async (name, input) =>
      Buffer.from((await parts(name, input, 'image'))[0].data, 'base64'),
    listTools: async () => (await client.listTools()).tools,
    close: () => client.close(),
  };
}
