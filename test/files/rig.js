import { execFile } from 'node:child_process';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { bin } from '../support/client.js';
import { useBrowser } from '../support/site.js';

export const ISOLATIONS = ['jail', 'proxy'];

export const savedPath = (text) => /saved as (.*)/.exec(text)?.[1];

/** `useBrowser`, with ways to serve a file, to click a link to it, and to act as the operator. */
export function useFiles(flagsFor, options) {
  const rig = useBrowser(flagsFor, options);
  return Object.assign(rig, {
    /** `body` is the content, or a function that writes it to the response. */
    file: (name, body, headers = {}) =>
      rig.site.page((_, response) => {
        response.writeHead(200, {
          'content-type': 'application/octet-stream',
          'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
          ...headers,
        });
        return typeof body === 'function' ? body(response) : response.end(body);
      }),
    async get(...file) {
      await rig.open(`<a href="${rig.file(...file)}">Get</a>`);
      return (await rig.call('click', { target: 'link "Get"' })).text;
    },
    saved: () => readdir(join(rig.glovebox.home, 'downloads')).catch(() => []),
    async operator(...words) {
      const env = { ...process.env, GLOVEBOX_HOME: rig.glovebox.home };
      return (await promisify(execFile)(process.execPath, [bin, ...words], { env })).stdout;
    },
    asks: async () => JSON.parse(await rig.operator('asks', '--json')),
  });
}
