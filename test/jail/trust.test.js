import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { launchBrowser } from '../../src/jail/launch.ts';
import { drive } from './driver.js';
import { BROWSERS, run, scratch } from './scratch.js';

/** A new CA, and a certificate from it for a.test. */
async function authority(name) {
  const cwd = scratch();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2';
  const openssl = (args) => run('openssl', `${request} ${args}`.split(' '), { cwd });
  await openssl(`-subj /CN=${name} -keyout ca.key -out ca.pem`);
  await openssl(
    '-subj /CN=a.test -keyout key -out cert -CA ca.pem -CAkey ca.key ' +
      '-addext subjectAltName=DNS:a.test -addext basicConstraints=CA:FALSE',
  );
  const read = (file) => readFileSync(path.join(cwd, file), 'utf8');
  return { pem: read('ca.pem'), site: { key: read('key'), cert: read('cert') } };
}

function save(text) {
  const file = path.join(scratch(0o700), 'company ca.pem');
  writeFileSync(file, text);
  return file;
}

async function load(options, { site }) {
  const driver = await drive(options);
  onTestFinished(() => driver.close());
  const server = createServer(site, (_, response) => response.end('secure'));
  driver.proxy.on('tunnel', (socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', socket);
  });
  return (await driver.open('https://a.test/')).errorText ?? 'loaded';
}

describe.each(BROWSERS)('%s', (_, browser) => {
  test.each(['jail', 'proxy'])(
    '%s: trusts each CA in the file, and no other',
    async (isolation) => {
      const [first, second, stranger] = await Promise.all(['one', 'two', 'three'].map(authority));
      // As Windows saves it, with a comment and a repeat.
      const text = `\uFEFF${first.pem}# second\n${second.pem}${first.pem}`.replaceAll('\n', '\r\n');
      const options = { browser, isolation, caFile: save(text) };
      expect(await load(options, first)).toBe('loaded');
      expect(await load(options, second)).toBe('loaded');
      expect(await load(options, stranger)).toBe('net::ERR_CERT_AUTHORITY_INVALID');
    },
  );
});

test('a file that cannot be trusted is refused with the cause', async () => {
  const { pem } = await authority('one');
  const launch = (caFile) => launchBrowser({ isolation: 'jail', caFile });
  await expect(launch('/no/such.pem')).rejects.toThrow(/does not exist/);
  await expect(launch(save(''))).rejects.toThrow(/no PEM certificate/);
  await expect(launch(save(pem + pem.slice(0, 200)))).rejects.toThrow(/damaged at certificate 2/);

  vi.stubEnv('PATH', scratch());
  onTestFinished(() => vi.unstubAllEnvs());
  await expect(launch(save(pem))).rejects.toThrow(/needs certutil/);
});
