import { afterAll, expect, test } from 'vitest';
import { createAuthority } from '../support/certificates.js';
import { browsers } from '../support/chromium.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { serveSite } from './servers.js';

const [real, forger] = [createAuthority(), createAuthority()];
afterAll(() => [real, forger].forEach((authority) => authority.remove()));

const forged = forger.issue('forged.test');
const CERTIFICATES = {
  'good.test': real.issue('good.test'),
  'misnamed.test': real.issue('good.test'),
  'stranger.test': forger.issue('stranger.test'),
  // Accepting any chain that holds the CA's key would let this one through.
  'forged.test': { ...forged, cert: forged.cert + real.pem },
};

test.each(browsers)('$kind: only what the CA has signed for that name loads', async ({ path }) => {
  const flags = ['--browser', path, '--ca-file', real.file];
  const sites = new Map();
  for (const [host, tls] of Object.entries(CERTIFICATES)) {
    const address = `11.0.204.${sites.size + 1}`;
    sites.set(host, closing(await serveSite(address, tls, () => '<p>Welcome</p>')));
    flags.push('--allow', host, '--resolve', `${host}=${address}`);
  }
  const { call } = closing(await connect(flags));

  for (const [host, { requests }] of sites) {
    const { text } = await call('navigate', { url: `https://${host}/` });
    const isGood = host === 'good.test';
    expect(text, host).toMatch(isGood ? /^Welcome$/m : /^navigation_failed: .*ERR_CERT_/);
    expect(requests.length > 0, host).toBe(isGood);
  }
});
