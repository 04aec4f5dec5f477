import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { diagnose } from '../../src/jail/failure.ts';
import { findBrowser } from '../../src/jail/find.ts';
import { launchBrowser } from '../../src/jail/launch.ts';
import { bundle, ROOT, run, scratch, writeProgram } from './scratch.js';

afterEach(() => vi.unstubAllEnvs());

/** The Refusal that a launch ends in, inside a sandbox that bubblewrap makes with `sandbox`. */
async function refusalWithin(sandbox, isolation) {
  const script = bundle(`
    import { launchBrowser } from './src/jail/launch.ts';
    const options = ${JSON.stringify({ isolation, browser: findBrowser() })};
    const { code, problem } = await launchBrowser(options).then((each) => each.exited, (error) => error);
    console.log(code, problem);`);
  const args = ['--dev-bind', '/', '/', '--unshare-user', ...sandbox, process.execPath, script];
  const user = ROOT ? { uid: 65534, gid: 65534, cwd: '/' } : {};
  return (await run('bwrap', args, user)).stdout.trim();
}

test.each(['jail', 'proxy'])(
  '%s: a sandbox without user namespaces is named',
  async (isolation) => {
    expect(await refusalWithin(['--disable-userns'], isolation)).toBe('unavailable no_namespaces');
  },
);

test.each(['jail', 'proxy'])(
  '%s: a sandbox whose only user is root is named',
  async (isolation) => {
    expect(await refusalWithin(['--uid', '0'], isolation)).toBe('unavailable only_root');
  },
);

test('a container that masks part of /proc is named', async () => {
  expect(await refusalWithin(['--tmpfs', '/proc/bus'], 'jail')).toBe('unavailable masked_proc');
});

test('without bubblewrap there is no browser at all', async () => {
  vi.stubEnv('PATH', scratch());
  await expect(launchBrowser({ isolation: 'jail' })).rejects.toMatchObject({
    code: 'unavailable',
    problem: 'no_bwrap',
  });
});

test('a program that is no browser is reported, and its words are kept from the agent', async () => {
  const program = writeProgram(path.join(scratch(), 'browser'), 'echo /secret/path >&2');
  const refusal = await (await launchBrowser({ isolation: 'jail', browser: program })).exited;
  expect(refusal).toMatchObject({ code: 'unavailable', detail: '/secret/path' });
  expect(refusal.message + refusal.next).not.toContain('secret');
});

test.each([
  ['bwrap: setting up uid map: Permission denied', true, 'apparmor'],
  ['bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted', true, 'apparmor'],
  ['[1:1:FATAL:zygote_host_impl_linux.cc(127)] No usable sandbox!', true, 'apparmor'],
  ['bwrap: No permissions to create new namespace, likely because', false, 'no_namespaces'],
  ['bwrap: Unknown option --size', true, 'old_bwrap'],
  ['chrome: error while loading shared libraries: libnss3.so', true, 'no_libraries'],
  ['', true, 'unknown'],
])('%j, with AppArmor %s, is %s', (stderr, appArmor, problem) => {
  expect(diagnose(stderr, appArmor).problem).toBe(problem);
});
