import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { sharedLibraries } from './programs.ts';

/** The host's programs and libraries, which the jail sees read-only. */
export const SYSTEM_FOLDERS = ['/usr', '/bin', '/lib', '/lib64'];

const BROWSER_PART =
  /\.pak$|^lib.*\.so[.\d]*$|snapshot.*\.bin$|^icudtl\.dat$|_icd\.json$|^chrome_crashpad_handler$/;

export function inSystemFolder(file: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => file.startsWith(`${folder}/`));
}

/** The browser's own files, and none of whatever else was saved in its folder. */
export function browserFiles(browser: string): string[] {
  const folder = path.dirname(browser);
  const parts = [folder, path.join(folder, 'locales')]
    .filter((each) => statSync(each, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((each) => readdirSync(each).map((name) => path.join(each, name)))
    .filter((file) => BROWSER_PART.test(path.basename(file)))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  return [browser, ...parts];
}

/** This Node, with the libraries that it brings along when it comes from conda, Nix or Homebrew. */
export async function nodeFiles(): Promise<string[]> {
  const loaded = readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so[.\d]*$/gm) ?? [];
  if (loaded.every(inSystemFolder)) return [process.execPath];
  const { found } = await sharedLibraries(process.execPath);
  return [process.execPath, ...found.filter((file) => !inSystemFolder(file))];
}
