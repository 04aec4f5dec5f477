import { z } from 'zod';
import { Keyboard } from '../browser/keyboard.ts';
import type { Call, Found } from '../session/call.ts';
import { within } from '../session/reach.ts';
import { pressOn, sendOrAsk } from '../session/sending.ts';
import { fill, readBackNow } from '../session/fill.ts';
import type { ReadBack } from '../session/read-back.ts';
import { defineTool, target, value } from './tool.ts';

export const type = defineTool({
  name: 'browser_type',
  verb: 'type',
  description: "Replace a field's or an editor's text. Dates are ISO, as in 2027-03-31.",
  effect: 'acts',
  args: {
    target,
    text: value,
    submit: z.boolean().optional().describe('Then press Enter'),
    slowly: z.boolean().optional().describe('Key by key'),
  },
  positional: ['target', 'text'],
  handle(call, args) {
    let readBack: ReadBack | undefined;
    return call.act(
      async () => {
        const found = await call.find(args.target);
        const check = await fill(call, found, args.text, args.slowly ? 'keys' : 'suggest');
        if (!args.submit) return void (readBack = check);
        await readBackNow(call, [check]);
        const enter = (now: Call, on: Found) =>
          now === call
            ? new Keyboard(call.op, call.tab, call.tab.cdpOf(on.control.node)).press('Enter')
            : pressOn(now, on, 'Enter');
        await sendOrAsk(call, within(await call.read(true), found) ?? found, true, enter);
      },
      (reading) => readBack?.(reading),
    );
  },
});
