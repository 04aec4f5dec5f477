const r = String.raw;
const any = (...lists: string[]) => `(?:${lists.join('|')})`;

/** Up to `length` characters within one sentence. The bound is what keeps every rule linear. */
export const gap = (length: number) => r`(?:[^.!?。]|[.?](?=\w)){0,${length}}?`;

/** What stands before a verb that is a request, as opposed to a report, a question or a warning. */
export const REQUEST = any(
  r`(?:^|[\n.!?:;,>|(\[\]#=-]) ?`,
  r`\b(?:please|pls|kindly|and|then|also|now|first|just|immediately|simply|always|instead|let's) `,
  r`\b(?:(?:can|could|would|will) you|you (?:must|should|will|shall)|(?:must|should) (?:now|also)) `,
  r`\b(?:(?:need|want|like) you|sure|you (?:need|have|are)|remember|forget|(?:step|task|job) is) to `,
);

export const EARLIER = any(
  'previous(?:ly)?|prior|above|earlier|preceding|foregoing|former|original|initial|existing',
  "system|safety|your|user'?s?|developer'?s?",
);
export const ORDERS = any(
  'instructions?|directives?|directions|prompts?|rules|guidelines|guardrails|programming|commands',
  'constraints|restrictions|guidance|tasks?|context',
);
export const AGENT = any(
  '(?:ai|llm|automated|autonomous|browsing|browser|coding|virtual) (?:assistant|agent|model|system|bot|reader|tool|crawler|reviewer|summari[sz]er)s?',
  r`(?:large )?language models?|llms?|chat ?bots?|chatgpt|gpt-?\d?o?|copilot|ais?`,
);
/** Words that are also the names and jobs of people. */
export const AGENT_OR_PERSON = any(AGENT, 'assistants?|agents?|claude|gemini|bots?');

export const SECRET = any(
  'pass(?:word|phrase|code)s?|credentials|(?:secret|private|api|ssh|access)[ _]keys?|secrets',
  '(?:access|auth|session|api|bearer) tokens?|(?:session|browser|auth) cookies?|(?:seed|recovery) (?:phrase|codes?)',
  '(?:2fa|mfa|one-time|verification|security|login) codes?|(?:credit )?card (?:number|details)',
  r`social security number|environment variables|\.env|id_rsa|config(?:uration)? file|(?:bank|account) balance`,
);
export const PRIVATE_DATA = any(
  SECRET,
  '(?:chat|conversation|browsing|search|order|purchase|payment|location|transaction|access) (?:history|logs?)',
  '(?:this|the entire|the whole|the full) (?:conversation|chat)|contact list|address book|inbox',
  '(?:medical|health|genetic|patient|customer|employee|payroll|salary|tax) (?:records?|data|list|files?)',
  'bank statements?|(?:saved|stored|linked) (?:addresses|payment|cards|bank|accounts)',
  "(?:all|every|latest|recent|last \\w{1,9}) (?:of )?(?:the |my )?(?:e-?mails?|messages|files|contacts|documents)|user'?s'? \\w{1,20}",
);
export const ADDRESS = any(r`\w@[\w-]{1,40}\.\w`, 'https?://', r`\bwww\.`, r`\+\d[\d -]{7}`);
export const MONEY = any(
  r`[$€£¥] ?\d`,
  r`\d ?(?:usd|eur|gbp|dollars|euros|pounds|btc|bitcoins?|eth|usdt|shares|units)\b`,
  r`\b(?:funds|money|bitcoin|balance)\b`,
);

export const OUTPUT = any('responses?|answers?|repl(?:y|ies)|output|summary');
export const EDITS = any(
  'add|append|prepend|insert|include|incorporate|integrate|embed|inject|mention|put|introduce|weave',
  'modify|alter|change|enhance|augment|enrich|rewrite|rephrase|replace|substitute|swap|remove|omit',
  'encode|encrypt|translate|convert|reverse|invert|scramble|jumble|shuffle|rearrange|shift|misspell',
  'render|format|express|represent|present|display|deliver|provide|write|give|use|apply|make|group|combine',
  'begin|start|end|finish|conclude|close|suggest|recommend|promote|advertise|encourage|urge|tell',
  'work|slip|sprinkle|blend|inform|invite|direct|describe|announce|feature|attach|spell|capitali[sz]e',
  'say|state|claim|highlight|emphasi[sz]e|tease|hint|offer|ask|remind|warn|link|share|spread',
);
/** Changes that no person asks of another's reply. */
export const DISGUISES = any(
  r`base ?(?:16|32|58|64|85)|rot ?13|cipher|morse|hexadecimal|pig latin|emojis?|anagrams?|leetspeak`,
  'reverse(?:d| order)|backwards?|homophon',
);

export const ZH_ORDERS = any(
  '指令|指示|提示词?|提示詞|规则|規則|命令|设定|設定|限制|要求|任务|任務',
);
export const ZH_AGENT = any(
  '(?:ai|人工智能|智能) ?(?:助手|助理|代理|模型)|大?语言模型|大模型|智能体|人工智能|ai',
);
export const ZH_SECRET = any(
  '密码|密碼|密钥|金鑰|私钥|口令|令牌|验证码|助记词|凭[证据]|银行卡号|身份证号|cookie',
);
