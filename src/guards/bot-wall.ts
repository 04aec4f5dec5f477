import type { Page, PageNode } from '../model/page.ts';

const WALL_TEXT =
  /verify(?:ing)? (?:that )?you(?: a|')re (?:a )?human|are you a (?:robot|human)|i(?:'| a)m not a robot|checking (?:your browser|if the site connection)|unusual traffic from your|press (?:&|and) hold|complete the (?:captcha|security check)|(?:enter|type) the characters (?:you see|shown|in the)|人机验证|滑动验证|拖动滑块/i;
const WALL_TITLE = /^(?:just a moment|attention required|access denied|robot check|captcha)/i;
const WIDGET_CLASS = /(?:^|\s)(?:g-recaptcha|h-captcha|cf-turnstile|geetest_holder)(?:\s|$)/;
const WIDGET_FRAME =
  /recaptcha\/.*anchor|hcaptcha\.com|challenges\.cloudflare\.com|captcha-delivery|arkoselabs/;
// An article about bot walls is longer than one.
const MAX_WALL_LENGTH = 1500;

/** A heuristic: whether the page wants proof that a person is there. */
export function isBotWall(page: Page, text: string): boolean {
  const isShort = text.length < MAX_WALL_LENGTH;
  if (isShort && WALL_TEXT.test(text)) return true;
  if (
    isShort &&
    WALL_TITLE.test(page.main.title) &&
    /cloudflare|ray id|captcha|robot|human/i.test(text)
  ) {
    return true;
  }
  return page.nodes.some(isWidget);
}

function isWidget({ tag, layout, attributes }: PageNode): boolean {
  if (!layout || (tag !== 'div' && tag !== 'iframe')) return false;
  const source = attributes.get('src') ?? '';
  if (source.includes('size=invisible') || attributes.get('data-size') === 'invisible')
    return false;
  if (tag === 'div') return WIDGET_CLASS.test(attributes.get('class') ?? '');
  return layout.height > 40 && layout.style.visibility === 'visible' && WIDGET_FRAME.test(source);
}
