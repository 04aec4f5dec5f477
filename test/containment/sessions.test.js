import { afterAll, describe, expect, test } from 'vitest';
import { followMarks, storeNames, storePages } from '../../src/ops/probes/stores.ts';
import { createAuthority } from '../support/certificates.js';
import { browsers } from '../support/chromium.js';
import { connect } from '../support/client.js';
import { closing } from './closing.js';
import { serveSite } from './servers.js';

const ADDRESS = '11.0.207.1';
const authority = createAuthority();
const tls = authority.issue('memory.test');
afterAll(authority.remove);

describe.each(browsers)('the $kind browser', ({ path }) => {
  test.each(['jail', 'proxy'])('%s: what a session stores stays in it', async (isolation) => {
    closing(await serveSite(ADDRESS, tls, storePages));
    const flags = ['--allow', 'memory.test', '--resolve', `memory.test=${ADDRESS}`];
    const more = ['--ca-file', authority.file, '--isolation', isolation, '--browser', path];
    const { call } = closing(await connect([...flags, ...more]));
    expect(await followMarks(call, 'https://memory.test')).toEqual({
      same: storeNames,
      beside: [],
      next: [],
    });
  });
});
