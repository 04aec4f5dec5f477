import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folder = fileURLToPath(new URL('peers', import.meta.url));
const manifest = (path) => JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));

export const peerVersions = manifest(folder).dependencies;

export function peerFile(path) {
  return join(folder, 'node_modules', path);
}

export function installPeers() {
  const installed = Object.entries(peerVersions).every(
    ([name, version]) => existsSync(peerFile(name)) && manifest(peerFile(name)).version === version,
  );
  if (installed) return;
  console.error('Installing the peers into bench/peers/node_modules');
  // Their install scripts would only download browsers, and everyone gets the same one here.
  const flags = ['--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', '--prefix', folder, '--loglevel=error', ...flags], {
    stdio: ['ignore', 'inherit', 'inherit'],
  });
}
