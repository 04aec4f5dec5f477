import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { instructions } from '../../src/tools/instructions.ts';
import { tools } from '../../src/tools/table.ts';
import { startSite } from '../cli/site.js';
import { openShell } from '../support/cli.js';
import { connect } from '../support/client.js';

const info = { name: 'test', version: '1.0.0' };

function newClient(mode, roots) {
  const options = { capabilities: roots ? { roots: {} } : {} };
  const old = mode === 'SDK 1';
  const client = old
    ? new OldClient(info, options)
    : new Client(info, { ...options, versionNegotiation: { mode } });
  if (roots) client.setRequestHandler(old ? ListRootsRequestSchema : 'roots/list', roots);
  return client;
}

let site, shell;
beforeAll(async () => {
  site = await startSite();
  shell = await openShell();
  await mkdir(join(shell.base, 'root 根'));
  await writeFile(join(shell.base, 'root 根/page.html'), '<h1>In the root</h1>');
  await writeFile(join(shell.project, 'page.html'), '<h1>In the project</h1>');
});
afterAll(async () => {
  site.close();
  await shell.close();
});

async function connectForTest(flags, options) {
  const mcp = await connect(flags, options);
  onTestFinished(mcp.close);
  return mcp;
}

describe.each([{ pin: '2026-07-28' }, 'auto', 'legacy', 'SDK 1'])('a client in mode %j', (mode) => {
  let mcp;
  beforeAll(async () => void (mcp = await connect(site.allow, { client: newClient(mode) })));
  afterAll(() => mcp.close());

  test('gets the instructions and every tool', async () => {
    expect(mcp.client.getInstructions()).toBe(instructions);
    const listed = (await mcp.client.listTools()).tools;
    expect(listed.map(({ name, annotations }) => [name, annotations])).toEqual(
      tools.map(({ name, effect }) => [
        name,
        effect === 'reads' ? { readOnlyHint: true } : undefined,
      ]),
    );
    for (const tool of listed) {
      expect(tool.inputSchema.properties.session).toEqual({ type: 'string' });
    }
    expect(JSON.stringify(listed)).not.toMatch(/\$schema|additionalProperties|maximum/);
    expect(encode(JSON.stringify(listed)).length).toBeLessThan(2800);
  });

  test("browses, with Playwright MCP's names for arguments", async () => {
    const { text } = await mcp.call('navigate', { url: site.origin });
    const [, ref] = /link "Order" \[(\w+)\]/.exec(text);
    expect((await mcp.call('click', { ref, element: 'the link' })).text).toContain('"Send"');
  });

  test('gets a screenshot as an image, and nothing structured', async () => {
    await mcp.call('navigate', { url: site.origin });
    const result = await mcp.client.callTool({ name: 'browser_take_screenshot' });
    expect(result.structuredContent).toBeUndefined();
    expect(result.content.map(({ type }) => type)).toEqual(['text', 'image']);
  });

  test.each([
    ['navigate', { url: 5 }, /^invalid_input/],
    ['navigate', {}, /^invalid_input/],
    ['evaluate', {}, /^invalid_input/],
    ['navigate', { url: 'file:///page.html' }, /^blocked_scheme.*browser_preview/s],
  ])("is refused %s %j in the broker's words", async (name, args, words) => {
    const { text, isError } = await mcp.call(name, args);
    expect(isError).toBe(true);
    expect(text).toMatch(words);
  });

  test('cancels a call, which frees its session', async () => {
    const controller = new AbortController();
    const params = { name: 'browser_navigate', arguments: { url: `${site.origin}/hang` } };
    const options = [...(mode === 'SDK 1' ? [undefined] : []), { signal: controller.signal }];
    const call = mcp.client.callTool(params, ...options);
    await vi.waitUntil(() => site.hanging, 15_000);
    controller.abort();
    await expect(call).rejects.toThrow(/abort/i);
    // A session's calls take turns, so this one drops the request only if the first has ended.
    const next = mcp.call('navigate', { url: site.origin });
    await vi.waitUntil(() => site.hanging === 0, 5000);
    expect((await next).text).toContain('Front page');
  });

  test.each([
    ['/', 'In the root'],
    ['a project', 'In the project'],
  ])('with roots, started in %s, previews "%s"', async (place, heading) => {
    const uris = ['file://elsewhere/share', pathToFileURL(join(shell.base, 'root 根')).href];
    const client = newClient(mode, () => ({ roots: uris.map((uri) => ({ uri })) }));
    const { call } = await connectForTest([], { client, cwd: place === '/' ? '/' : shell.project });
    expect((await call('preview', { path: 'page.html' })).text).toContain(heading);
  });
});

test('started in the home folder, a client without roots has no workspace', async () => {
  const { call } = await connectForTest([], { cwd: shell.project, env: { HOME: shell.project } });
  expect((await call('preview', { path: 'page.html' })).text).toMatch(/^blocked_path/);
  expect((await call('preview', { html: '<h1>Inline</h1>' })).text).toContain('Inline');
});
