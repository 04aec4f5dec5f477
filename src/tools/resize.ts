import { z } from 'zod';
import { defineTool } from './tool.ts';

const side = z.int().min(100).max(4000);

export const resize = defineTool({
  name: 'browser_resize',
  verb: 'resize',
  description: 'Set the viewport, and light or dark mode.',
  effect: 'acts',
  args: { width: side, height: side, colorScheme: z.enum(['light', 'dark']).optional() },
  positional: ['width', 'height'],
  handle(call, display) {
    const { op, tab, desk } = call;
    call.lingers = true;
    return call.act(async () => {
      await call.read();
      await tab.watching;
      await op.race(desk.browser.setDisplay(display));
    });
  },
});
