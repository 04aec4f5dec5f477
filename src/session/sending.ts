import { focused } from '../browser/focus.ts';
import { Keyboard } from '../browser/keyboard.ts';
import { parseChord } from '../browser/keys.ts';
import { closest, descendants } from '../model/page.ts';
import { Refusal } from '../model/refusal.ts';
import { fieldValue, quoted } from '../snapshot/control-line.ts';
import type { Control } from '../snapshot/controls.ts';
import { isNativeSubmit } from '../snapshot/form-buttons.ts';
import { formOwner, isField } from '../snapshot/form-fields.ts';
import { actionRisk, formSentBy, riskyForms, type ActionRisk } from '../snapshot/forms.ts';
import type { Reading } from '../snapshot/reading.ts';
import { isChecked } from '../snapshot/roles.ts';
import { lapsed } from './approvals.ts';
import { fieldsOfForm } from './ask-fields.ts';
import type { Call, Found } from './call.ts';
import { again } from './reach.ts';
import { focus } from './read-back.ts';
import { readOnly } from './refusals.ts';

const DETAILS: Record<ActionRisk | 'password' | 'card', string> = {
  password: 'Send a form with a password.',
  card: 'Send a form with payment details.',
  payment: 'Press a button that spends money.',
  consent: 'Press a button that gives another party access to the account.',
  deletion: 'Press a button that deletes the account.',
};
// What a person would check before paying.
const AMOUNT = /[$€£¥₹]\s?\d[\d.,]*|\d[\d.,]*\s?(?:[€£元]|USD|EUR|GBP|CHF|CNY)/g;

/** What activating a control would send, if that needs the operator. */
function riskOf({ reading, control }: Found, byEnter: boolean) {
  const inField = isField(control);
  if (inField && (!byEnter || control.node.tag === 'textarea')) return undefined;
  const owner = formOwner(reading.scene, control.node);
  const members = owner ? descendants(owner).flatMap((node) => reading.controlOf(node) ?? []) : [];
  const button = inField
    ? members.find(({ node }) => isNativeSubmit(reading.scene, node))
    : control;
  const form =
    formSentBy(reading, control) ??
    riskyForms(reading).find(({ fields }) => fields.includes(control));
  const risk: keyof typeof DETAILS | undefined = form
    ? form.risks.includes('payment')
      ? 'card'
      : 'password'
    : button && actionRisk(reading, button);
  if (!risk) return undefined;
  const fields = form?.fields ?? members.filter(isField);
  const action = button?.node.attributes.get('formaction') ?? owner?.attributes.get('action') ?? '';
  const { frame } = control.node;
  const target = URL.parse(action, frame.baseUrl)?.href ?? frame.url;
  const amounts =
    risk === 'card' || risk === 'payment'
      ? [...new Set(reading.text.match(AMOUNT))].slice(0, 12)
      : [];
  return { risk, fields, sensitive: form?.sensitive ?? [], target, amounts };
}

/** All that the operator's approval covers. */
function fingerprint(found: Found, byEnter: boolean): string {
  const { fields = [], target, risk, amounts } = riskOf(found, byEnter) ?? {};
  const { scene } = found.reading;
  const owner = formOwner(scene, found.control.node);
  const unseen = owner
    ? descendants(owner).filter((node) => node.attributes.get('type') === 'hidden')
    : [];
  // Tokens against forgery and bots renew themselves.
  const steady = unseen.filter(
    (node) => !/token|nonce|captcha|csrf|turnstile|time/i.test(node.attributes.get('name') ?? ''),
  );
  const values = [...fields.map(({ node }) => node), ...steady].map((node) => [
    node.secret?.reveal() ?? fieldValue(scene, node),
    isChecked(node),
  ]);
  return JSON.stringify([
    risk,
    found.control.node.frame.documentKey,
    found.control.node.id,
    target,
    amounts,
    values,
  ]);
}

/** Does `activate` now; or, if it would send something risky, asks and does it on approval. */
export async function sendOrAsk(
  call: Call,
  found: Found,
  byEnter: boolean,
  activate: (call: Call, found: Found) => Promise<void>,
): Promise<void> {
  const { session, tab } = call;
  const { reading, control } = found;
  const sending = session.wall.isOwn(control.node.frame.url) ? undefined : riskOf(found, byEnter);
  if (!sending) return activate(call, found);
  if (session.settings.preset === 'read-only') throw readOnly();

  const { risk, fields, sensitive, target, amounts } = sending;
  const shown = fingerprint(found, byEnter);
  const page = control.node.frame.url;
  const goesTo = URL.parse(target)?.origin;
  const isElsewhere = /^https?:/.test(target) && goesTo !== URL.parse(page)?.origin;
  let now = found;
  throw session.approvals.raise({
    kind: 'form_submit',
    key: shown,
    url: /^https?:/.test(page) ? page : tab.navigation.url,
    detail: DETAILS[risk],
    subject: `${byEnter ? 'Enter in ' : ''}${quoted(control.role, control.name)}`,
    fields: [
      ...fieldsOfForm(reading, fields, sensitive),
      ...(amounts.length > 0 ? [{ name: 'Amounts on the page', value: amounts.join(', ') }] : []),
    ],
    warning: isElsewhere ? `The form goes to another origin: ${goesTo}` : undefined,
    async accept(later) {
      if (tab.closed) throw lapsed();
      later.desk.select(tab);
      now = await again(later, found).catch(() => Promise.reject(lapsed()));
      if (fingerprint(now, byEnter) !== shown) throw lapsed();
    },
    carryOut: (later) => {
      const sites = [
        page,
        tab.navigation.url,
        target,
        ...sensitive.map(({ node }) => node.frame.url),
      ];
      return session.holds.permitting(sites, () => later.act(() => activate(later, now)));
    },
  });
}

/** Call before text goes into a page, so that the gate knows it by the time the page can send it. */
export async function willEnter(
  { session }: Call,
  { reading, control }: Found,
  text: string,
): Promise<void> {
  if (session.settings.preset === 'read-only') throw readOnly();
  const { node } = control;
  if (node.secret) session.secrets.remember(`${node.frame.documentKey}:${node.id}`, text);
  if (session.wall.isOwn(node.frame.url)) return;
  session.holds.watchTyped(text);
  if (node.secret || (isSensitive(reading, control) && text.length >= 8))
    session.holds.watchSecret(text);
  await session.wall.sync();
}

function isSensitive(reading: Reading, control: Control): boolean {
  return riskyForms(reading).some(({ sensitive }) => sensitive.includes(control));
}

/** Presses a key on a known control, whose focus is made sure of first. */
export async function pressOn(call: Call, found: Found, chord: string): Promise<void> {
  await new Keyboard(call.op, call.tab, await focus(call, found)).press(chord);
}

/** Presses a key wherever the focus is, unless that would send, type or copy what it may not. */
export async function press(call: Call, written: string): Promise<void> {
  const { key, held } = parseChord(written);
  const { session, op, tab } = call;
  const reading = await call.read();
  const node = await focused(op, tab, reading.page);
  const control = reading.controlOf(
    closest(node, (at) => reading.controlOf(at) !== undefined) ?? reading.page.main.root,
  );
  const found = control && { reading, control };
  const holding = (name: string) => held.some((part) => part.key === name);
  const isShortcut = holding('Control') || holding('Meta');
  const usesClipboard =
    (isShortcut && /^(?:[cxv]|Insert)$/i.test(key.key)) ||
    (holding('Shift') && /^(?:Insert|Delete)$/.test(key.key));
  const leavesField = /^(?:Enter|Tab|Escape)$/.test(key.key);

  // Even one changed character of a secret that the agent does not know would let it test guesses.
  const isGuarded = node?.secret && session.secrets.isGuarded(node.secret.reveal());
  if (
    (usesClipboard && (node?.secret || session.secrets.hasGuarded)) ||
    (isGuarded && !leavesField)
  ) {
    throw new Refusal(
      'denied',
      'A secret cannot be copied or edited.',
      'Use browser_type to replace what a field holds.',
    );
  }
  const types = (key.text !== undefined && !isShortcut && !leavesField) || usesClipboard;
  if (found && types && isField(found.control))
    await willEnter(call, found, node?.secret ? node.secret.reveal() + (key.text ?? '') : '');

  const activates = key.key === 'Enter' || (key.key === ' ' && found && !isField(found.control));
  const now = () => new Keyboard(op, tab, tab.cdp).press(written);
  if (!found || !activates) return now();
  return sendOrAsk(call, found, key.key === 'Enter', (later, target) =>
    later === call ? now() : pressOn(later, target, written),
  );
}
