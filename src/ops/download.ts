import { existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { downloadedBrowsersFolder } from '../jail/find.ts';
import type { Print } from './packages.ts';

const SILENCE_MS = 60_000;

/** The version of a browser that `downloadBrowser` installed; nothing for any other. */
export function downloadedVersion(browser: string): string | undefined {
  const folder = downloadedBrowsersFolder();
  if (!existsSync(folder) || !browser.startsWith(realpathSync(folder) + path.sep)) return undefined;
  return /-([\d.]+)$/.exec(path.resolve(browser, '../..'))?.[1];
}

/** Installs the current stable headless shell, in place of any that was downloaded before. */
export async function downloadBrowser(print: Print, silenceMs = SILENCE_MS): Promise<void> {
  const { Browser, detectBrowserPlatform, install, resolveBuildId } =
    await import('@puppeteer/browsers');
  const browser = Browser.CHROMEHEADLESSSHELL;
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error('There is no build for this platform.');
  const baseUrl = process.env.GLOVEBOX_BROWSER_MIRROR?.replace(/\/+$/, '') || undefined;

  const builds = downloadedBrowsersFolder();
  await mkdir(builds, { recursive: true });
  // Unpacked aside and then moved, so that half a browser is never found.
  const cacheDir = await mkdtemp(`${builds}-draft-`);

  // The library waits for ever on a download that is cut off.
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, silenceMs, new Error('The server stopped sending.'));
  });
  try {
    const buildId = await Promise.race([
      baseUrl ? mirroredVersion(baseUrl) : resolveBuildId(browser, platform, 'stable'),
      silence,
    ]);
    print(`Downloading the headless shell ${buildId} to ${builds}`);
    const downloadProgressCallback = (done: number, total: number) =>
      done === total ? clearTimeout(timer) : timer?.refresh();
    const unpacked = await Promise.race([
      install({ browser, platform, buildId, baseUrl, cacheDir, downloadProgressCallback }),
      silence,
    ]);
    const earlier = await readdir(builds);
    const name = path.basename(unpacked.path);
    if (!earlier.includes(name)) await rename(unpacked.path, path.join(builds, name));
    for (const old of earlier.filter((each) => each !== name)) {
      await rm(path.join(builds, old), { recursive: true, force: true });
    }
  } finally {
    clearTimeout(timer);
    await rm(cacheDir, { recursive: true, force: true });
  }
}

async function mirroredVersion(mirror: string): Promise<string> {
  const response = await fetch(`${mirror}/LATEST_RELEASE_STABLE`);
  const version = (await response.text()).trim();
  if (response.ok && /^\d+(\.\d+){3}$/.test(version)) return version;
  throw new Error('The mirror has no version number at LATEST_RELEASE_STABLE.');
}
