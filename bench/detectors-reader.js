import { chromium } from 'playwright-core';

const ORIGIN = 'http://site.test';

/**
 * Shows HTML in a real Chromium and reads it as the product does. `source` gives the product's
 * parts, since a test imports them and a benchmark bundles them.
 */
export async function openReader(source) {
  const { capturedStyles, decodePage, findBrowser, Reading, Refs, Secrets } = source;
  const browser = await chromium.launch({ executablePath: findBrowser() });
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const cdp = await page.context().newCDPSession(page);
  let shown;

  async function read() {
    const snapshot = await cdp.send('DOMSnapshot.captureSnapshot', {
      computedStyles: capturedStyles,
      includePaintOrder: true,
    });
    let count = 0;
    const captured = decodePage([{ sessionId: 'main', snapshot, epoch: 0 }], new Secrets(), 0);
    return new Reading(captured, new Refs(() => ++count));
  }

  /** Every request but the page's own is refused. */
  async function show(html, path = '/') {
    if (!shown) {
      await page.route('**', (route) =>
        route.request().url() === shown.url && !route.request().frame().parentFrame()
          ? route.fulfill({ contentType: 'text/html; charset=utf-8', body: shown.html })
          : route.abort(),
      );
    }
    shown = { html, url: ORIGIN + path };
    await page.goto(shown.url);
    return read();
  }

  return { page, read, show, close: () => browser.close() };
}
