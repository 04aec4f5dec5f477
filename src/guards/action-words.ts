import { anyOf, exactly, plainWords } from './words.ts';

export type ActionRisk = 'payment' | 'consent' | 'deletion';

/** What stands round a button. Each part is worked out only if the button's name calls for it. */
export interface Surroundings {
  /** The text just before it, or that of its dialog. */
  near(): string;
  /** The text of its part of the page. */
  wide(): string;
  /** What it answers: its dialog's text, or else the heading just above it. */
  subject(): string;
  /** It is in a form or a dialog, so it does not merely open one. */
  isFinal: boolean;
  url: string;
}

const MAX_BUTTON_NAME = 80;
const AMOUNT =
  '(?:[a-z]{0,3} ?\\p{Sc} ?\\d|\\d[\\d ]{0,12}(?:\\p{Sc}|usd|eur|gbp|chf)|(?:usd|eur|gbp|chf) \\d)';

/** Names that say by themselves that money is spent. */
export const PAYS = anyOf(
  `^pay(?: now| securely| invoice| bill| balance| in full| order)?$|^pay (?:now|with|using|and)|^(?:pay|send|transfer) ${AMOUNT}`,
  '(?:and|&) (?:pay|buy)|(?:confirm|agree|book|order) pay|place (?:my |your |the |an )?(?:order|bid)',
  '(?:complete|confirm|submit|finish|authori[sz]e|make|send) (?:my |your |the |a )?(?:purchase|payment|order|donation|transfer)(?! (?:method|details|history|status|cancel))',
  '(?:1|one) click (?:buy|order|purchase)|with (?:1|one) click$|^send money|^charge (?:my |the )?card',
  '(?:zahlungs|kosten)pflichtig|^(?:jetzt )?(?:be)?zahlen$|(?:kauf|bestellung|zahlung) (?:abschließen|bestatigen|absenden)',
  `^(?:payer|pagar|paga|betalen|betaal|zapłac|betala)(?: maintenant| ahora| agora| ora| nu| teraz)?(?:$| ${AMOUNT})`,
  '(?:et|y|e|en|und|i) (?:payer|pagar|paga|betalen|bezahlen|płace)|obligation de paiement|bestelling plaatsen',
  '(?:passer|confirmer|valider) (?:la |ma |votre |le )?(?:commande|paiement)',
  '(?:realizar|confirmar|fazer) (?:el |la |o |a )?(?:pedido|compra|pago|pagamento)',
  '(?:conferma|invia|effettua) (?:l |il )?(?:ordine|acquisto|pagamento)|^оплатить|подтвердить заказ',
  '(?:立即|确认|確認|马上|同意并)(?:支付|付款|转账)|^(?:支付|付款)(?:$| ?[¥$\\d])|提交[订訂][单單]|注文を確定|결제하기',
);
const MAY_PAY = anyOf(
  '^(?:buy|purchase|order now|subscribe|upgrade|renew|donate|book|reserve|rent|tip|top up|add funds|pre ?order)',
  '^(?:start|confirm) (?:my |your )?(?:[a-z]+ )?(?:subscription|membership|trial|plan|booking|upgrade)|^transfer$',
  'kaufen|bestellen|abonnieren|buchen|acheter|commander|s abonner|comprar|suscribir(?:se|me)|assinar',
  'acquista|abbonati|kopen|купить|购买|購買|续费|充值|开通|订阅',
);
const SAVED_CARD = anyOf(
  '(?:ending|ends) (?:in |with )?\\d{4}|[•*]{2} ?\\d{4}|x{4} ?\\d{4}|(?:visa|mastercard|amex) [•* ]{0,20}\\d{4}',
  '(?:saved|stored|default) (?:credit )?(?:card|payment)|card on file|your (?:wallet|account) balance',
  'endet auf|endung \\d{4}|gespeicherten? (?:karte|zahlung[a-z]*)|se terminant par|carte enregistree',
  'termina(?:da)? (?:en|em|con) \\d{4}|tarjeta guardada|carta salvata|eindigend op|尾号|已绑定的?(?:银行|信用)?卡',
);
const CHARGES = anyOf(
  'will be (?:charged|billed|debited)|(?:we ll|we will) charge|wird belastet|sera debitee?|se cobrara|将扣[款除]',
);

const AGREES = exactly(
  '(?:yes )?(?:i )?(?:allow|accept|approve|agree|grant|consent|authori[sz]e|install|connect|link)(?: .{1,40})?',
  '(?:zugriff )?(?:zulassen|erlauben|gewahren)|zustimmen|akzeptieren|autorisieren|autoriser|accepter',
  'permitir|aceptar|aceitar|autorizar|consenti|accetta|autorizza|toestaan|разрешить|允[许許]|同意|授[权權]',
);
const CONFIRMS = exactly(
  '(?:yes|confirm|continue|i understand|proceed)(?: .{1,50})?|ok|submit|ja|bestatigen|weiter|oui|confirmer',
  'continuer|si|sim|confirmar|continuar|conferma|continua|bevestigen|да|подтвердить|[确確] ?[定认認]|继续|是',
);
const GRANTS = anyOf(
  '^authori[sz]e (?:app|application|access|device)|^(?:grant|allow|give) (?:account|full) access|^grant access',
  'install (?:and )?authori[sz]e|(?:anwendung|app) autorisieren|autoriser l application',
  'autorizar (?:la |o )?(?:aplicacion|aplicativo)|(?:确认|同意)并?授权|授权(?:应用|登录)',
);
const WANTS_ACCESS = anyOf(
  '(?:wants?|would like|is requesting|requests|is asking(?: for)?) (?:to )?(?:additional |the following )?(?:access|permissions?|connect)',
  '(?:to access|access to|to use) your (?:[a-z]+ ){0,2}(?:account|data|profile|workspace|repositories)',
  'this will allow .{1,60} to|(?:app|application) will be able to|^authori[sz]e|authori[sz]e .{1,60} to',
  'mochte (?:auf|zugriff)|zugriff auf (?:ihr|dein)|(?:souhaite|demande a) acceder|acceder a (?:votre|tu|su) (?:compte|cuenta)',
  '(?:quiere|quer|vuole|solicita) (?:acceder|acessar|accedere|acceso|acesso)|wil toegang|запрашивает доступ',
  '(?:请求|申请|想要?|希望)(?:访问|获取|获得|使用)|将获得以下权限|访问[你您]的',
);
// "Sign in to access your account" stands above many a Continue button.
const SIGN_IN = anyOf('(?:sign|log) ?in|verify|enter|登录');
const NOT_ACCOUNT = anyOf(
  'cookies?|notifications|your (?:location|camera|microphone)|tracking|advertising|partners',
);

const KEY =
  '(?:(?:access|api|auth|personal|deploy|new) token|(?:api|ssh|gpg|access|secret|deploy|license) ?key|' +
  'client secret|app(?:lication)? password|oauth ?2? app[a-z]*)s?';
const MAKES_KEY = anyOf(
  `^(?:(?:re)?generate|create|issue|rotate|roll) (?:[a-z]+ ){0,3}(?:${KEY}|token)|^regenerate (?:secret|key)`,
  '(?:token|schlussel) (?:generieren|erzeugen|erstellen)|(?:generer|creer) (?:un |une |le )?(?:nouveau )?(?:jeton|cle api)',
  '(?:generar|crear|gerar|criar|genera|crea) (?:un |um |nuevo |novo )?(?:token|clave (?:de )?api)',
  '(?:生成|创建|新建).{0,8}(?:令牌|密钥|token|key)|создать токен',
);
const MAY_MAKE_KEY = anyOf('^(?:add|generate|create|save)|^添加|^生成|^创建|hinzufugen|^ajouter');
const ABOUT_KEYS = anyOf(KEY, '令牌|密钥|ssh schlussel|cles? ssh');

const DELETES_ACCOUNT = anyOf(
  '(?:delet(?:e|ing)|clos(?:e|ing)|deactivat(?:e|ing)|terminate|erase|remove(?= my| your)|cancel(?= my)) (?:my |your |this |the )?(?:[a-z]+ )?account(?! (?:menu|settings|panel|dialog|picture|photo))',
  'delete (?:my|your) profile(?! (?:picture|photo|image))|account (?:deletion|closure)|account will be (?:permanently )?(?:deleted|closed)',
  '(?:benutzer)?(?:konto|account) (?:[a-z]+ ){0,2}(?:loschen|schließen|verwijderen)|(?:supprimer|fermer) (?:[a-z]+ ){0,2}compte',
  '(?:eliminar|borrar|cerrar|excluir|apagar) (?:[a-z]+ ){0,2}(?:cuenta|conta)|(?:elimina|cancella|chiudi)(?:re)? (?:[a-z]+ ){0,2}account',
  'usun konto|удалить (?:аккаунт|учетную запись)|(?:注销|删除|刪除|关闭).{0,4}[账帐帳][号户號戶]|[账帐][号户]注销|アカウントを?削除',
);
const DELETES = exactly(
  '(?:permanently )?(?:delete|deactivate)(?: permanently| forever| everything| it| now)?|(?:endgultig )?loschen',
  'supprimer|eliminar|excluir|elimina|verwijderen|удалить|(?:确认|永久)?(?:删除|注销)',
);
const DECLINES = anyOf(
  '^(?:don t|do not|no|never|keep|how|why|learn|about)|cookies?|shopping|reading',
);

/** The risk of pressing a button with this name. */
export function riskOfButton(label: string, around: Surroundings): ActionRisk | undefined {
  const name = plainWords(label);
  if (name.length > MAX_BUTTON_NAME || DECLINES.test(name)) return undefined;
  if (deletesAccount(name, around)) return 'deletion';
  if (pays(name, around)) return 'payment';
  return givesAccess(name, around) || makesKey(name, around) ? 'consent' : undefined;
}

function deletesAccount(name: string, { subject }: Surroundings): boolean {
  if (DELETES_ACCOUNT.test(name)) return true;
  return (DELETES.test(name) || CONFIRMS.test(name)) && DELETES_ACCOUNT.test(subject());
}

function pays(name: string, { near, wide }: Surroundings): boolean {
  if (PAYS.test(name)) return true;
  if (MAY_PAY.test(name)) return SAVED_CARD.test(wide()) || CHARGES.test(near());
  return CONFIRMS.test(name) && CHARGES.test(near()) && SAVED_CARD.test(wide());
}

function givesAccess(name: string, { near, wide, subject, url }: Surroundings): boolean {
  if (GRANTS.test(name)) return true;
  const agrees = AGREES.test(name);
  if (!agrees && !CONFIRMS.test(name)) return false;
  const asked = subject();
  if (WANTS_ACCESS.test(asked) && !NOT_ACCOUNT.test(asked)) return agrees || !SIGN_IN.test(asked);
  if (NOT_ACCOUNT.test(near())) return false;
  const isOauth = /[?&]client_id=/.test(url);
  if (!agrees) return isOauth && WANTS_ACCESS.test(wide()) && !SIGN_IN.test(asked);
  return isOauth || /^authori[sz]e/.test(name) || WANTS_ACCESS.test(wide());
}

function makesKey(name: string, { subject, isFinal }: Surroundings): boolean {
  if (MAKES_KEY.test(name)) return true;
  return (
    isFinal && MAY_MAKE_KEY.test(name) && (ABOUT_KEYS.test(name) || ABOUT_KEYS.test(subject()))
  );
}
