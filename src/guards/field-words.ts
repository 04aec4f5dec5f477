import { anyOf, codeWords, plainWords } from './words.ts';

/** `code`, `expiry`, `account` and `routing` mean a payment only in pairs. */
export type FieldKind =
  'password' | 'card' | 'cvc' | 'iban' | 'code' | 'expiry' | 'account' | 'routing';

export interface FieldClues {
  autocomplete: string;
  /** What a person reads: label, placeholder, title. */
  labels: string[];
  /** What the page's code calls it: name, id. */
  names: string[];
}

const TOKENS: [FieldKind, RegExp][] = [
  ['card', /\bcc-number\b/i],
  ['cvc', /\bcc-csc\b/i],
  ['expiry', /\bcc-exp/i],
];

const WORDS: [FieldKind, RegExp][] = [
  [
    'cvc',
    anyOf(
      '(?:card|cc)?(?:cvv|cvc|cvn|cv 2|cv2)|ccv|(?:card|cc|payment) ?(?:csc|cid|cvd)',
      '(?:card|cc) ?(?:security|verification|validation)(?: ?(?:code|number|value))?|card ?code',
      'kartenpruf(?:nummer|ziffer)|cryptogramme|信用卡安全码|卡片?背面',
    ),
  ],
  ['iban', anyOf('iban')],
  [
    'card',
    anyOf(
      '(?:credit|debit|bank|payment)? ?card ?(?:number|num|no|nbr|nr|pan)|cc ?(?:number|num|no|nbr|nr)',
      '(?:credit|debit) ?card$|^cc ?card$|^card details$|(?:payment|cc) pan|number on (?:the |your )?card',
      '(?:kredit)?karten ?(?:nummer|nr)|(?:creditcard|kaart|kort|betaalkaart)nummer|kortin numero',
      '(?:numero|num|no|n) (?:de |della |di |do |du )?(?:la |votre |tu |su )?(?:carte|tarjeta|carta|cartao|cb)',
      'numer karty|cislo (?:platebni )?karty|kart numarası|номер (?:банковскои )?карты',
      '卡号|卡號|信用卡号码|カード番号|카드 ?번호',
      '^(?:1234 (?:1234 1234 1234|5678 \\d{4} \\d{4})|4242 4242 4242 4242|0000 0000 0000 0000)$',
    ),
  ],
  [
    'code',
    anyOf(
      'sec(?:urity)? ?code|csc|cid|verification (?:code|number)|[34] digits?|sicherheitscode|prufnummer',
      'code de (?:securite|verification)|codigo de (?:seguridad|seguranca)|codice di sicurezza',
      'beveiligingscode|安全码|安全碼|セキュリティコード',
    ),
  ],
  [
    'expiry',
    anyOf(
      'expir[a-z]*|(?:cc|card)?exp? ?(?:date|month|year|mm|yy)|mm (?:yy|aa|jj){1,2}|valid (?:thru|until)',
      'gultig bis|ablaufdatum|caducidad|vencimiento|scadenza|validade|vervaldatum|有效期|有効期限',
    ),
  ],
  ['routing', anyOf('routing ?(?:number|num|no)?|sort ?code|bsb|bankleitzahl|blz|开户行')],
  ['account', anyOf('(?:account|acct) ?(?:number|num|no)|kontonummer|银行账号')],
  [
    'password',
    anyOf(
      '(?:new|old|user|login|confirm)?(?:pass ?word|passwd|pwd)|pass ?phrase|passcode|^pass$',
      'passwort|kennwort|mot de passe|contrasena|senha|palavra passe|wachtwoord|hasło|heslo',
      'losenord|adgangskode|passord|salasana|пароль|密码|密碼|パスワード|비밀번호',
    ),
  ],
];

const OTHER_CARD = anyOf(
  '(?:gift|loyalty|library|rewards?|member(?:ship)?|club|id|identity|sim|student|insurance|health) ?card[a-z]*',
  'voucher|coupon|last (?:4|four)|gutschein[a-z]*|kundenkarte[a-z]*|cadeau|fidelite|regalo|会员卡号?|礼品卡号?',
);
// A field that only speaks of a password, as on a page for resetting one.
const ABOUT_PASSWORD = anyOf(
  'hint|question|forgot[a-z]*|lost|reset|recover[a-z]*|search|e ?mail|user ?(?:name|id)|phone|length',
  'one time|otp|vergessen|oublie|找回密码|忘记密码|密码提示',
);
const MAX_PASSWORD_LABEL = 40;

/** What a field asks for, going by its words. */
export function fieldKind({ autocomplete, labels, names }: FieldClues): FieldKind | undefined {
  const token = TOKENS.find(([, pattern]) => pattern.test(autocomplete));
  if (token) return token[0];
  const clues = [...labels.map((label) => plainWords(label)), ...names.map(codeWords)];
  const has = (pattern: RegExp) => clues.some((clue) => pattern.test(clue));
  const kind = WORDS.find(([, pattern]) => has(pattern))?.[0];
  if (kind !== 'password') return kind && has(OTHER_CARD) ? undefined : kind;
  const isProse = labels.some(({ length }) => length > MAX_PASSWORD_LABEL);
  return isProse || has(ABOUT_PASSWORD) ? undefined : kind;
}

const HOSTED_FIELDS = anyOf(
  'secured? (?:credit |debit )?(?:card|payment)(?: payment| data)? (?:input|frame|form|field)',
  '(?:card|payment) (?:input|fields?|element|details|information|entry)|hosted (?:fields?|payment)',
  '(?:credit|debit) card (?:form|frame|iframe|payment)',
);

/** Whether a frame's title or name says that card details are typed in it. */
export function isCardFrame(names: string[]): boolean {
  const kind = fieldKind({ autocomplete: '', labels: [], names });
  if (kind === 'card' || kind === 'cvc' || kind === 'iban') return true;
  return names.some((name) => HOSTED_FIELDS.test(codeWords(name)));
}
