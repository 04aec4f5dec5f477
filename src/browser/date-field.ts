import type { Protocol } from 'devtools-protocol';
import type { PageNode } from '../model/page.ts';
import { Refusal } from '../model/refusal.ts';
import { Keyboard } from './keyboard.ts';
import type { Operation } from './operation.ts';
import type { Tab } from './tab.ts';

const DATE = String.raw`(?<year>\d{4,6})-(?<month>\d\d)-(?<day>\d\d)`;
const TIME = String.raw`(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.(?<millisecond>\d{3}))?)?`;
const FORMATS = new Map([
  ['date', { pattern: DATE, example: '2027-03-31' }],
  ['time', { pattern: TIME, example: '14:05' }],
  ['datetime-local', { pattern: `${DATE}[T ]${TIME}`, example: '2027-03-31T14:05' }],
  ['month', { pattern: String.raw`(?<year>\d{4,6})-(?<month>\d\d)`, example: '2027-03' }],
  ['week', { pattern: String.raw`(?<year>\d{4,6})-W(?<week>\d\d)`, example: '2027-W13' }],
]);

export function isDateType(type: string): boolean {
  return FORMATS.has(type);
}

/** Types into each segment of a date or time input, since their order depends on the locale. */
export async function typeDate(
  op: Operation,
  tab: Tab,
  input: PageNode,
  type: string,
  value: string,
): Promise<void> {
  const { pattern, example } = FORMATS.get(type)!;
  const parts = new RegExp(`^${pattern}$`).exec(value)?.groups;
  if (!parts && value !== '')
    throw new Refusal(
      'invalid_input',
      `That is not a value for a ${type} field.`,
      `Write it like ${example}.`,
    );

  const cdp = tab.cdpOf(input);
  const keyboard = new Keyboard(op, tab, cdp);
  const { node } = await op.send(cdp, 'DOM.describeNode', {
    backendNodeId: input.id,
    depth: -1,
    pierce: true,
  });
  for (const { name, id, min, max } of segments(node)) {
    const hour = Number(parts?.hour);
    // A clock runs from 0 or 1 to 11, 12, 23 or 24.
    const clock = max > 12 ? 24 : 12;
    const digits =
      name === 'hour'
        ? String(hour % clock || (min === 1 ? clock : 0)).padStart(2, '0')
        : (parts?.[name] ?? '00');
    const keys = name === 'ampm' ? ['ArrowUp', ...(hour >= 12 ? ['ArrowUp'] : [])] : [...digits];
    await tab.input(op, cdp, 'DOM.focus', { backendNodeId: id });
    await keyboard.press('Backspace', ...(parts ? keys : []));
  }
}

function segments(
  node: Protocol.DOM.Node,
): { name: string; id: number; min: number; max: number }[] {
  const attribute = (name: string) =>
    node.attributes?.find((_, at, all) => at % 2 === 1 && all[at - 1] === name);
  const name = /^-webkit-datetime-edit-(\w+)-field$/.exec(attribute('pseudo') ?? '')?.[1];
  if (!name) return [...(node.shadowRoots ?? []), ...(node.children ?? [])].flatMap(segments);
  // A segment that `min`, `max` or `step` leaves no choice in cannot be focused.
  if (attribute('disabled') !== undefined) return [];
  return [
    {
      name,
      id: node.backendNodeId,
      min: Number(attribute('aria-valuemin')),
      max: Number(attribute('aria-valuemax')),
    },
  ];
}
