import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { BROWSER_FLAGS } from './browser-flags.js';

const DEADLINE_MS = 30_000;

/** Sends CDP commands over a browser's pipe. Replies and events arrive on `messages`. */
function speakCdp(child) {
  const messages = new EventEmitter();
  const next = async (name) =>
    (await once(messages, name, { signal: AbortSignal.timeout(DEADLINE_MS) }))[0];
  let unfinished = '';
  child.stdio[4].setEncoding('utf8').on('data', (chunk) => {
    const texts = (unfinished + chunk).split('\0');
    unfinished = texts.pop();
    for (const message of texts.map((text) => JSON.parse(text))) {
      messages.emit(message.method ?? `reply ${message.id}`, message);
    }
  });
  let lastId = 0;
  async function send(method, params, sessionId) {
    const id = ++lastId;
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await next(`reply ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  return { send, next };
}

async function start({ browser, env }) {
  // With no profile folder named, the headless shell keeps its profile in memory.
  const flags = ['--headless', ...BROWSER_FLAGS, '--remote-debugging-pipe', '--hide-scrollbars'];
  const child = spawn(browser, flags, {
    env,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  const { send, next } = speakCdp(child);
  const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  const page = (method, params) => send(method, params, sessionId);
  const viewport = { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false };
  await page('Emulation.setDeviceMetricsOverride', viewport);
  await page('Page.enable');

  const load = (url) => Promise.all([next('Page.loadEventFired'), page('Page.navigate', { url })]);
  const text = async () =>
    (await page('Runtime.evaluate', { expression: 'document.body.innerText' })).result.value;

  return {
    load,
    open: (url) => load(url).then(text),
    close() {
      child.kill();
      return exited;
    },
  };
}

/** Chromium with no tool around it: the floor for load times, and the judge of what is visible. */
export const bareChromium = { id: 'bare', start };
