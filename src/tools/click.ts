import { z } from 'zod';
import { modifierNames } from '../browser/keys.ts';
import { Mouse } from '../browser/mouse.ts';
import { Refusal } from '../model/refusal.ts';
import { closest } from '../model/page.ts';
import { parseAddress } from '../policy/url.ts';
import type { Call, Found } from '../session/call.ts';
import { sendOrAsk } from '../session/sending.ts';
import { chooseOptions } from '../session/choose.ts';
import { pointAt, pressedBy } from '../session/point.ts';
import { checkUsable, click as clickOn } from '../session/reach.ts';
import type { ReadBack } from '../session/read-back.ts';
import { isListSelect } from '../snapshot/roles.ts';
import { coordinate, defineTool, target } from './tool.ts';

export const click = defineTool({
  name: 'browser_click',
  verb: 'click',
  description:
    'Click, wait for the effect, and return what changed. For a canvas give x, y: within the target, or else the viewport.',
  effect: 'acts',
  args: {
    target: target
      .optional()
      .describe('A ref (e12), role "name", or text "words"; the same in every tool'),
    doubleClick: z.boolean().optional(),
    button: z.enum(['left', 'right', 'middle']).optional(),
    modifiers: z.array(z.enum(modifierNames)).optional(),
    x: coordinate,
    y: coordinate,
  },
  positional: ['target'],
  async handle(call, args) {
    let readBack: ReadBack | undefined;
    let isPopup = false;
    let href: string | undefined;
    const report = await call.act(
      async () => {
        const found = args.target === undefined ? undefined : await call.find(args.target);
        href = found?.control.node.attributes.has('download')
          ? undefined
          : found?.control.node.attributes.get('href');
        const select = found && closest(found.control.node, ({ tag }) => tag === 'select');
        const control =
          select && !isListSelect(select) ? found.reading.controlOf(select) : undefined;
        if (
          args.button === 'middle' &&
          call.session.secrets.hasGuarded &&
          found?.control.role !== 'link'
        ) {
          throw new Refusal(
            'denied',
            'A middle click would paste, and this session holds a secret.',
            'Use another button.',
          );
        }
        if (found) checkUsable(control ? { ...found, control } : found);
        const press = async (now: Call, on: Found | undefined) =>
          new Mouse(now.op, now.tab).click(await pointAt(now, on, args, 'pass'), args);
        if (!found || !control) {
          const pressed = await pressedBy(call, found, args);
          return pressed
            ? sendOrAsk(call, pressed, false, (now, on) =>
                now === call ? press(now, found) : clickOn(now, on, args),
              )
            : press(call, found);
        }
        // Chromium draws a select's popup outside the page, so its options are listed instead.
        isPopup = select === found.control.node;
        if (!isPopup)
          readBack = await chooseOptions(call, { ...found, control }, [found.control.node]);
      },
      (reading) => readBack?.(reading),
    );
    // Chromium drops such a navigation without a word.
    const isDropped =
      report.content === '' &&
      /^(?:file|data|chrome|view-source|about):/.test(URL.parse(href ?? '')?.protocol ?? '');
    if (isDropped) parseAddress(href!);
    if (!isPopup) return report;
    const options = call.view.snapshot(await call.read(), { target: args.target });
    return {
      ...options,
      notices: [
        { note: 'Click one of its options, or use browser_select_option.' },
        ...(options.notices ?? []),
      ],
    };
  },
});
