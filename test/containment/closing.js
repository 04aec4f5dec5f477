import { onTestFinished } from 'vitest';

/** Gives `thing` back, and closes it when the test ends. */
export function closing(thing) {
  onTestFinished(() => thing.close());
  return thing;
}
