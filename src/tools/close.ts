import { defineTool } from './tool.ts';

export const close = defineTool({
  name: 'browser_close',
  verb: 'close',
  description: 'End the session. The next call starts a clean one.',
  effect: 'acts',
  args: {},
});
