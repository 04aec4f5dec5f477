import { afterEach, expect, test, vi } from 'vitest';
import { AskQueue } from '../../src/asks/queue.ts';

afterEach(() => vi.useRealTimers());

function raised(allow = async () => {}) {
  vi.useFakeTimers();
  const queue = new AskQueue(() => {});
  const asker = { key: 'k', allow: vi.fn(allow), end: vi.fn() };
  const ask = queue.raise(
    { kind: 'form_submit', session: 's', url: '', detail: '', scopes: ['once'] },
    asker,
  );
  return {
    ask,
    asker,
    answer: (isYes) => queue.answer({ id: ask.ask_id, allow: isYes, by: 'tester' }),
  };
}

test('an ask that nobody answers expires, and cannot be approved afterwards', async () => {
  const { ask, asker, answer } = raised();
  vi.runAllTimers();
  await expect(answer(true)).rejects.toThrow(/expired already/);
  expect([ask.status, asker.allow.mock.calls.length]).toEqual(['expired', 0]);
});

test('an approval under way is the only answer, whatever expires or is said meanwhile', async () => {
  let finish;
  const { asker, answer } = raised(() => new Promise((resolve) => (finish = resolve)));
  const first = answer(true);
  vi.runAllTimers();
  for (const isYes of [true, false]) await expect(answer(isYes)).rejects.toThrow(/being answered/);
  finish();
  expect((await first).status).toBe('allowed');
  expect([asker.allow, asker.end].map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
});
