import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LivePolicy } from '../../src/config/live-policy.ts';
import { decideEndpoint } from '../../src/policy/decide.ts';
import { thrownBy } from '../policy/policy-of.js';

let folder, file, stderr;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'glovebox-lists-'));
  file = join(folder, 'feed.txt');
  stderr = [];
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => stderr.push(text));
  vi.useFakeTimers();
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  fs.rmSync(folder, { recursive: true });
});

function start(content, ...others) {
  if (content !== undefined) fs.writeFileSync(file, content);
  const rules = { allow: ['*'], allowPrivate: [], allowAssets: [], dev: [], block: [] };
  return new LivePolicy({ ...rules, blocklist: [file, ...others] });
}
const decide = (live, host) => decideEndpoint(live.current, { host, port: 443 });
const blocked = (live) => ['a.org', 'bb.org', 'ccc.org'].filter((h) => !decide(live, h).allowed);
const settle = () => vi.advanceTimersByTime(1000);

const broken = [
  ['a web page', '\n<!DOCTYPE html>\nbb.org\nccc.org', /web page/],
  ['an error message', '{"error": "rate limit"}', /mostly not a list/],
  ['mostly junk', 'bb.org\nService Unavailable\nTry again', /mostly not a list, .* line 2/],
  ['packed', gzipSync('bb.org'), /not UTF-8/],
  ['UTF-16', Buffer.from('\ufeffbb.org', 'utf16le'), /not UTF-8/],
];

test('each list names itself, whatever its byte order mark, line ends or stray bytes', () => {
  const other = join(folder, 'other.txt');
  fs.writeFileSync(other, Buffer.from('# M\xfcller\nbb.org', 'latin1'));
  const live = start('\ufeffa.org\r\n\r\n', other);
  expect(decide(live, 'a.org').rule).toBe(`blocklist ${file}`);
  expect(decide(live, 'bb.org').rule).toBe(`blocklist ${other}`);
  expect(stderr).toEqual([]);
});

test.each([...broken, ['missing', undefined, /does not exist/]])(
  'a list that is %s is refused at start',
  (_, content, cause) => {
    const { code, message } = thrownBy(() => start(content));
    expect(code).toBe('invalid_policy');
    expect(message).toContain(file);
    expect(message).toMatch(cause);
  },
);

test('an empty list, and lines that were left out, are pointed out', () => {
  start('# none yet');
  expect(blocked(start('a.org\nwhat is this\n.zip'))).toEqual(['a.org']);
  expect(stderr.join('')).toMatch(/no entries.*\n.*cannot read line 2.*\n.*suffix on line 3/);
});

test('a list reloads when it is rewritten, renamed over, or its link is turned', () => {
  const live = start('a.org');
  const heard = [];
  live.onChange(() => heard.push(blocked(live)));
  settle();
  fs.writeFileSync(file, 'bb.org');
  settle();
  fs.writeFileSync(`${file}.new`, 'ccc.org');
  fs.renameSync(`${file}.new`, file);
  settle();
  fs.writeFileSync(`${file}.2`, 'a.org');
  fs.rmSync(file);
  fs.symlinkSync(`${file}.2`, file);
  settle();
  expect(heard).toEqual([['bb.org'], ['ccc.org'], ['a.org']]);
});

test.each([
  ...broken,
  ['empty', '', /no entries/],
  ['only its header', '# Title: ours\n127.0.0.1 localhost\n', /no entries/],
  ['deleted', undefined, /does not exist/],
])('an update that is %s keeps the last good list, and says so once', (_, content, cause) => {
  const live = start('a.org');
  if (content === undefined) fs.rmSync(file);
  else fs.writeFileSync(file, content);
  settle();
  expect(blocked(live)).toEqual(['a.org']);
  expect(stderr).toEqual([expect.stringMatching(cause)]);
  expect(stderr[0]).toContain('last good list');
  fs.writeFileSync(file, 'ccc.org');
  settle();
  expect(blocked(live)).toEqual(['ccc.org']);
});

test('a file that is still growing is not read', () => {
  const live = start('a.org');
  fs.writeFileSync(file, '');
  for (let piece = 0; piece < 4; piece++) {
    fs.appendFileSync(file, 'bb.org\n');
    vi.advanceTimersToNextTimer();
    expect(blocked(live)).toEqual(['a.org']);
  }
  settle();
  expect(blocked(live)).toEqual(['bb.org']);
});

test('a listener can leave, and closing ends the reloads', () => {
  const live = start('a.org');
  const listener = vi.fn();
  live.onChange(listener)();
  fs.writeFileSync(file, 'bb.org');
  settle();
  live.close();
  fs.writeFileSync(file, 'ccc.org');
  settle();
  expect([blocked(live), listener.mock.calls]).toEqual([['bb.org'], []]);
});
