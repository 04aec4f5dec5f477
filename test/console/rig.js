import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { findBrowser } from '../../src/jail/find.ts';
import { useOperator } from '../cli/operator-rig.js';

export async function startConsole(rig, ...flags) {
  const running = rig.start('console', ...flags);
  const [url, origin, token] = await running.printed(/^(\S+)\/#token=(\S+)$/m);
  return { ...running, url, origin, token };
}

/** An operator's rig whose `open` shows a new console in a real browser. */
export function useConsole() {
  const rig = useOperator();
  let browser, complaints;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findBrowser() });
  });
  afterAll(() => browser.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(complaints).toEqual([]);
  });

  rig.open = async (options) => {
    rig.console = await startConsole(rig);
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(15_000);
    complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => {
      if (/Content Security|Trusted/.test(message.text())) complaints.push(message.text());
    });
    page.on('request', (request) => {
      if (!request.url().startsWith(rig.console.origin)) complaints.push(request.url());
    });
    await page.goto(rig.console.url);
    await page.getByText('Watching').waitFor();
    return page;
  };
  return rig;
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const region = (page, name) => page.getByRole('region', { name });
