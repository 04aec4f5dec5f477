import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const REQUEST = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');

/** A new CA. `file` is for `--ca-file`, and `issue` gives the options of a TLS server. */
export function createAuthority() {
  const cwd = mkdtempSync(join(tmpdir(), 'glovebox-ca-'));
  const openssl = (args) =>
    execFileSync('openssl', [...REQUEST, ...args.split(' ')], { cwd, stdio: 'pipe' });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  // Every authority has the same name, so that only a signature tells one from another.
  openssl('-subj /CN=Test-CA -keyout ca.key -out ca.pem');

  function issue(...hosts) {
    const names = hosts.map((host) => `DNS:${host}`).join(',');
    openssl(
      '-subj /CN=site -keyout key -out cert -CA ca.pem -CAkey ca.key ' +
        `-addext subjectAltName=${names} -addext basicConstraints=CA:FALSE`,
    );
    return { key: read('key'), cert: read('cert') };
  }
  return {
    file: join(cwd, 'ca.pem'),
    pem: read('ca.pem'),
    issue,
    remove: () => rmSync(cwd, { recursive: true }),
  };
}
