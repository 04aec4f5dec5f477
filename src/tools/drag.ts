import { boxOnScreen } from '../browser/aim.ts';
import { Mouse } from '../browser/mouse.ts';
import { again, checkUsable, reach } from '../session/reach.ts';
import { checkDrag } from '../session/secret-lock.ts';
import { checkNotPressed } from '../session/sending.ts';
import { defineTool, target } from './tool.ts';

export const drag = defineTool({
  name: 'browser_drag',
  verb: 'drag',
  description: 'Drag one target onto another.',
  effect: 'acts',
  args: { startTarget: target, endTarget: target },
  positional: ['startTarget', 'endTarget'],
  handle: (call, { startTarget, endTarget }) =>
    call.act(async () => {
      const [start, end] = [await call.find(startTarget), await call.find(endTarget)];
      checkUsable(start);
      checkDrag(call, start);
      checkNotPressed(call, start, end);
      // Once the drag is on, its own ghost may lie over the end, so the end is tried first.
      const planned = await reach(call, end, 'none');
      const boxOfEnd = async () =>
        JSON.stringify(await boxOnScreen(call.op, call.tab, end.control.surface));
      const box = await boxOfEnd();
      const from = await reach(call, start);
      // Bringing the start into view may have scrolled the page, or a list in it.
      const hasScrolled = (await boxOfEnd()) !== box;
      await new Mouse(call.op, call.tab).drag(from, async () => {
        const now = await again(call, end);
        return hasScrolled ? reach(call, now, 'none') : planned;
      });
    }),
});
