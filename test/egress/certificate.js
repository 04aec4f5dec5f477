import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A self-signed certificate for `localhost` and `site.test`, written into a folder. */
export function makeCertificate(folder) {
  const [keyFile, file] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
  const names = ['-addext', 'subjectAltName=DNS:localhost,DNS:site.test'];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', keyFile, '-out', file], {
    stdio: 'pipe',
  });
  return { file, key: readFileSync(keyFile), cert: readFileSync(file) };
}
