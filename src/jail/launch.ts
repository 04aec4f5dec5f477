import { Refusal } from '../model/refusal.ts';
import { launchInJail } from './bubblewrap.ts';
import { StartFailure } from './failure.ts';
import { findBrowser } from './find.ts';
import { MEGABYTE } from './hatch.ts';
import { preferenceFiles } from './preferences.ts';
import type { BrowserProcess } from './process.ts';
import { launchWithProxy } from './proxy-only.ts';
import { resolveRegion } from './region.ts';
import { trustFiles } from './trust.ts';

export type { BrowserProcess };

export interface LaunchOptions {
  browser?: string;
  isolation: 'jail' | 'proxy';
  caFile?: string;
  locale?: string;
  timezone?: string;
  noWebSockets?: boolean;
  maxDownloadMb?: number;
}

/** A file takes up whole pages, and a size of 0 would mean no limit. */
const SLACK_BYTES = 64 * 1024;

/**
 * Starts a browser with no page, and resolves as soon as it is spawned, so that CDP messages can be
 * queued while it boots. Rejects with a Refusal when something that it needs is missing.
 */
export async function launchBrowser(options: LaunchOptions): Promise<BrowserProcess> {
  try {
    const launch = {
      browser: findBrowser(options.browser),
      region: resolveRegion(options),
      noWebSockets: options.noWebSockets,
      // Twice the cap, so that two files can arrive together and a larger one shows as too large.
      downloadRoom: Math.ceil(2 * (options.maxDownloadMb ?? 0) * MEGABYTE) + SLACK_BYTES,
      homeFiles: [
        ...preferenceFiles(),
        ...(options.caFile === undefined ? [] : await trustFiles(options.caFile)),
      ],
    };
    return await (options.isolation === 'proxy' ? launchWithProxy(launch) : launchInJail(launch));
  } catch (error) {
    throw error instanceof Refusal ? error : new StartFailure('unknown', String(error));
  }
}
