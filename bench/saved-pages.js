import { existsSync } from 'node:fs';
import { readFile, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** Each saved real page's HTML by its name. Empty without the data folder. */
export async function readSavedPages(data) {
  const folder = join(data, 'pages');
  const files = existsSync(folder) ? await readdir(folder) : [];
  const pages = new Map();
  for (const file of files.filter((name) => name.endsWith('.html.gz')).toSorted()) {
    const html = gunzipSync(await readFile(join(folder, file))).toString();
    pages.set(basename(file, '.html.gz'), html);
  }
  return pages;
}
