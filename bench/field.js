import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * The contestants of one run, and the owner of every process that they start.
 *
 * A contestant is `{id, title, start(setting)}`. `start` gives a driver, whose methods resolve to
 * the text that an agent holds once it has made the calls needed to see the page's state.
 */
export class Field {
  #contestants;
  #setting;
  #warm = new Map();
  #running = new Set();
  /** Once set, no driver is handed out, so the row in progress soon ends. */
  interrupted = false;

  constructor(contestants, setting) {
    this.#contestants = contestants;
    this.#setting = setting;
  }

  /** One entry for each tool. */
  get tools() {
    return this.#contestants.filter((contestant) => !contestant.differsInActionsOnly);
  }

  /** The tools, and their other settings for how long an action waits. */
  get actors() {
    return this.#contestants;
  }

  /** A new driver, with an empty home and none of the operator's environment. */
  async start(contestant) {
    this.#checkRunning();
    const home = await mkdtemp(join(this.#setting.scratch, 'h'));
    const env = { PATH: process.env.PATH, HOME: home, LANG: 'en_US.UTF-8' };
    const driver = await contestant.start({ ...this.#setting, home, env });
    this.#running.add(driver);
    return driver;
  }

  /** The driver that rows share. */
  async warm(contestant) {
    this.#checkRunning();
    if (!this.#warm.has(contestant)) this.#warm.set(contestant, await this.start(contestant));
    return this.#warm.get(contestant);
  }

  #checkRunning() {
    if (this.interrupted) throw new Error('Interrupted.');
  }

  async close(driver) {
    if (this.#running.delete(driver)) await driver.close();
  }

  async closeAll() {
    this.#warm.clear();
    await Promise.allSettled([...this.#running].map((driver) => this.close(driver)));
  }
}
