import { mkdtempSync, readdirSync, readFileSync, rmSync, chmodSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { family, untilGone } from '../support/cli.js';
import { ISOLATIONS, savedPath, useFiles } from './rig.js';
import { EXE } from './samples.js';

const MB = 2 ** 20;

describe.each(ISOLATIONS)('under %s isolation', (isolation) => {
  describe('with small limits and no asking', () => {
    const limits = ['--max-download-mb', '1', '--download-quota-mb', '2.5'];
    const more = ['--no-ask', '--download-types', 'epub'];
    const rig = useFiles(() => ['--isolation', isolation, ...limits, ...more]);
    const { get, ok } = rig;

    test('the cap stops a transfer that has no end', async () => {
      let sent = 0;
      let over;
      function* endless() {
        for (const chunk = Buffer.alloc(MB / 16, 'a'); ; sent += chunk.length) yield chunk;
      }
      const text = await get('endless.txt', (response) => {
        over = pipeline(Readable.from(endless()), response).catch(() => {});
      });
      expect(text).toMatch(/^limit: .*1 MB for one file/);
      await over;
      // The sockets on the way hold several megabytes each.
      expect(sent / MB).toBeLessThan(60);
      expect(await rig.saved()).toEqual([]);
    });

    test('a file at the cap is saved, and one byte more is not', async () => {
      expect(await get('over.txt', Buffer.alloc(MB + 1, 'a'))).toMatch(/^limit: /);
      expect(savedPath(await get('full.txt', Buffer.alloc(MB, 'a')))).toMatch(/full\.txt$/);
    });

    test('the quota is for one session', async () => {
      await ok('close');
      const next = () => get('part.txt', Buffer.alloc(MB, 'a'));
      expect([savedPath(await next()), savedPath(await next())]).not.toContain(undefined);
      expect(await next()).toMatch(/^limit: .*quota of 2\.5 MB/);
      await ok('close');
      expect(savedPath(await next())).toBeDefined();
    });

    test('what would ask is refused, and an added type is released', async () => {
      expect(await get('setup.exe', EXE)).toMatch(/^denied: /);
      expect(await get('book.mobi', 'words')).toMatch(/^denied: /);
      expect(savedPath(await get('book.epub', 'words'))).toMatch(/book\.epub$/);
    });
  });

  describe('when the broker is killed', () => {
    const temporary = mkdtempSync(join(tmpdir(), 'glovebox-tmp-'));
    chmodSync(temporary, 0o777);
    afterAll(() => rmSync(temporary, { recursive: true }));
    const rig = useFiles(() => ['--isolation', isolation], { env: { TMPDIR: temporary } });
    const holding = (word) =>
      [temporary, rig.glovebox.home]
        .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile())
        .filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(word));

    test('only what was released is left', async () => {
      await rig.get('kept.txt', 'released-words');
      const partial = rig.file('partial.txt', (response) =>
        response.write('unsaved-'.repeat(9999)),
      );
      const held = rig.file('held.sh', 'unsaved-words');
      await rig
        .open(`<iframe src="${partial}"></iframe><iframe src="${held}"></iframe>`)
        .catch(String);
      await expect.poll(rig.asks).toHaveLength(1);
      const processes = family(rig.glovebox.pid);
      process.kill(rig.glovebox.pid, 'SIGKILL');
      await untilGone(processes);
      expect(holding('released-words')).toHaveLength(1);
      expect(holding('unsaved-')).toEqual([]);
    });
  });
});
