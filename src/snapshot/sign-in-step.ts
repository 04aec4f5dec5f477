import { closest, contains, type PageNode } from '../model/page.ts';
import type { Control } from './controls.ts';
import { isNativeSubmit } from './form-buttons.ts';
import { formOwner } from './form-fields.ts';
import { actionRisk, formSentBy } from './forms.ts';
import type { Reading } from './reading.ts';
import { inputType, isDisabled } from './roles.ts';

/** One page of a sign-in. It has at least one field. */
export interface SignInStep {
  username?: Control;
  password?: Control;
  /** One field for a one-time code, or one for each of its digits. */
  code: Control[];
  submit?: Control;
}

const USERNAME =
  /user|e-?mail|log-?in|account|identif|phone|benutzer|utilisateur|usuario|用户|账号|帐号|邮箱/i;
const CODE =
  /one-time|otp|passcode|2fa|mfa|two.?factor|verification|authenticat|\bcode\b|código|验证码/i;
const NOT_CODE =
  /captcha|promo|coupon|postal|zip|recovery|scratch|backup|search|discount|gift|voucher|invit|referral|country|source/i;
const NOT_USERNAME = /search|newsletter|subscribe/i;
const ADDRESS = /\burl\b/i;
const PROCEEDS =
  /^(?:next|continue|sign ?in|log ?in|verify|submit|confirm|weiter|anmelden|suivant|continuer|siguiente|下一步|登录|验证)\b|^(?:下一步|登录|验证)$/i;

/** The sign-in fields in frames of these origins. Undefined for a page without, and for one that sets a new password. */
export function signInStep(reading: Reading, origins: readonly string[]): SignInStep | undefined {
  const { scene, controls } = reading;
  const usable = controls.filter(({ node, hidden, surface }) => {
    const isOurs = origins.includes(URL.parse(node.frame.url)?.origin ?? '');
    return isOurs && !hidden && !isDisabled(node) && !scene.isBehindModal(surface);
  });
  const inputs = usable.filter(({ node }) =>
    /^(?:text|email|tel|number|password)$/.test(inputType(node)),
  );
  const words = ({ node, name }: Control) =>
    [name, ...['autocomplete', 'name', 'id', 'type'].map((key) => node.attributes.get(key))].join(
      ' ',
    );
  const formOf = ({ node }: Control): PageNode => formOwner(scene, node) ?? node.frame.root;

  const digits = inputs.filter(({ node }) => node.attributes.get('maxlength') === '1');
  const named = inputs.filter(
    (input) =>
      CODE.test(words(input)) &&
      !NOT_CODE.test(words(input)) &&
      !/current-password/.test(words(input)),
  );
  const code = digits.length >= 4 ? digits : named.slice(0, 1);
  const secret = inputs.filter(
    (input) => inputType(input.node) === 'password' && !code.includes(input),
  );
  // A form with a second password field registers an account or changes its password.
  const password = secret.find(
    (one) => !secret.some((other) => other !== one && formOf(other) === formOf(one)),
  );
  if (secret.length > 0 && !password) return undefined;

  const plain = inputs.filter(
    (input) =>
      !secret.includes(input) && !code.includes(input) && !input.node.attributes.has('readonly'),
  );
  const before =
    password &&
    plain.filter(
      (input) => formOf(input) === formOf(password) && input.node.index < password.node.index,
    );
  const isName = (input: Control) =>
    USERNAME.test(words(input)) && !NOT_USERNAME.test(words(input));
  const username = before
    ? (before.findLast(isName) ?? before.at(-1))
    : code.length > 0
      ? undefined
      : plain.find(isName);
  const last = password ?? code.at(-1) ?? username;
  if (!last) return undefined;

  const scope =
    formOwner(scene, last.node) ??
    closest(last.node, (at) =>
      controls.some(({ node, role }) => role === 'button' && contains(at, node)),
    );
  const buttons = controls.filter(
    ({ node, role, hidden }) =>
      /^(?:button|clickable)$/.test(role) &&
      !hidden &&
      node.frame === last.node.frame &&
      scope &&
      contains(scope, node),
  );
  const submit =
    buttons.find(({ node }) => isNativeSubmit(scene, node) && node.index > last.node.index) ??
    buttons.find(({ name }) => PROCEEDS.test(name)) ??
    buttons.find((button) => formSentBy(reading, button));
  const proceeds = PROCEEDS.test(submit?.name ?? '');
  // A lone field is a sign-in's first step only if its button says so.
  if (!password && code.length === 0 && !proceeds) return undefined;
  // A password also confirms a deletion, or is stored for the site to use at another address.
  const risk = submit && actionRisk(reading, submit);
  const others = usable.filter(
    (one) =>
      one.role === 'textbox' &&
      scope &&
      contains(scope, one.node) &&
      ![username, password, ...code].includes(one) &&
      !NOT_USERNAME.test(words(one)),
  );
  const isOtherForm = others.length > 1 || others.some((one) => ADDRESS.test(words(one)));
  if ((risk && risk !== 'consent') || (!proceeds && (risk || isOtherForm))) return undefined;
  return {
    username,
    password,
    code: password && formOf(password) !== formOf(code[0] ?? password) ? [] : code,
    submit,
  };
}
