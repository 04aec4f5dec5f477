import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { installPeers } from './install.js';
import { measure } from './measure.js';
import { readOptions } from './options.js';

const options = readOptions();

if (process.env.GLOVEBOX_BENCH_MEASURING) {
  process.exitCode = (await measure(options)) ? 0 : 1;
} else {
  if (options.contestants.some((contestant) => contestant.isPeer)) installPeers();
  // The peers and the saved pages name live hosts, so they run where there is only loopback.
  const offline = fileURLToPath(new URL('../scripts/offline.sh', import.meta.url));
  // Outlasts Ctrl-C, so that the prompt returns only when everything has been closed.
  process.on('SIGINT', () => {});
  const { status } = spawnSync(offline, process.argv, {
    stdio: 'inherit',
    env: { ...process.env, GLOVEBOX_BENCH_MEASURING: '1' },
  });
  process.exitCode = status ?? 1;
}
