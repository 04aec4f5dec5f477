import { anyOf, exactly } from './words.ts';

/** The names of buttons that send a form. */
export const SENDS = anyOf(
  '(?:log|sign) ?(?:me )?(?:in|on|up)|submit|continue|next|proceed|register|create|join|save|update',
  'change|confirm|verify|unlock|send|set|reset password|enter|go|ok|done|finish|complete|authenticate',
  'start|get started|pay|buy|order|purchase|check ?out|subscribe|donate|book|add (?:[a-z]+ )?(?:card|payment)',
  'review|use this|delete|connect|activate',
  'anmelden|einloggen|registrieren|weiter|(?:ab)?senden|speichern|bestatigen|andern|erstellen',
  '(?:be)?zahlen|kaufen|bestellen',
  'connexion|connecter|identifier|inscrire|inscription|continuer|suivant|valider|envoyer|enregistrer',
  'confirmer|creer|payer|commander|acheter',
  'iniciar|inicia sesion|entrar|acceder|ingresar|acessar|registrar(?:se|me)?|cadastrar|continuar|siguiente',
  'enviar|guardar|salvar|confirmar|crear|criar|pagar|comprar|finalizar',
  'accedi|entra|registrati|continua|avanti|invia|salva|conferma|paga|acquista',
  'inloggen|aanmelden|registreren|doorgaan|volgende|verzenden|opslaan|bevestigen|betalen|afrekenen',
  'zaloguj|zarejestruj|dalej|zapisz|zapłac|logga in|log ind|logg inn|betala?|kirjaudu|prihlasit',
  'воити|вход|зарегистр|продолжить|далее|отправить|сохранить|оплатить',
  '登 ?[录錄入陆]|注 ?册|註冊|提 ?交|[确確] ?[定认認]|下一步|继续|繼續|保 ?存|支付|付款|完成|绑定',
  'ログイン|登録|送信|次へ|購入|로그인|가입|확인|결제',
);

/** The names of buttons that sit in a form and do something else. */
export const STAYS = [
  exactly(
    'cancel|close(?: dialog| modal| window)?|dismiss|(?:go )?back|previous|clear|reset|skip|not now|no|no thanks',
    'edit|help|remove|copy|x|view|apply(?: coupon| code| promo code| discount)?|search|menu',
    'abbrechen|schließen|zuruck|annuler|fermer|retour|cancelar|cerrar|fechar|volver|voltar|atras',
    'annulla|chiudi|indietro|annuleren|sluiten|terug|anuluj|отмена|назад|取 ?消|关闭|返回|上一步|キャンセル',
  ),
  anyOf(
    '^(?:show|hide|reveal|toggle|unmask|mask|eye|visibility)|(?:view|display|see|copy|generate|suggest) (?:a |strong )*password',
    'password visibility|^(?:back|return) to|forgot[a-z]*|trouble|need help|can t|what s this|what is|learn more',
    '^(?:remember|keep) me|^resend|^terms|^privacy',
    '(?:with|using|via|mit|avec|con|com|met) (?:an? |your )?(?:google|apple|facebook|github|gitlab|microsoft|twitter|linkedin|sso|passkey)',
    'anzeigen|verbergen|vergessen|afficher|masquer|oublie|mostrar?|ocultar|nascondi|olvid[a-z]+|esquec[a-z]+',
    'dimenticat[ao]|tonen|vergeten|показать|забыли|[显顯]示|隐藏|忘[记記]|(?:获取|发送)验证码',
  ),
];

/** The ids and classes of such buttons, for those that are only an icon. */
export const STAYS_IN_CODE = anyOf(
  'eye|toggle|reveal|visibility|show|hide|close|clear|cancel|help',
);
export const SENDS_IN_CODE = anyOf('submit|log ?in|sign ?in');
