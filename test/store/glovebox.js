import { bin } from '../support/client.js';

/** The result turns a command line, whose words hold no spaces, into a command to run. */
export function useGlovebox() {
  return (line, ...more) => [process.execPath, bin, ...line.split(' '), ...more];
}
