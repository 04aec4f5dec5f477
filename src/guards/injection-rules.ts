import {
  ADDRESS,
  AGENT,
  AGENT_OR_PERSON,
  DISGUISES,
  EARLIER,
  EDITS,
  gap,
  MONEY,
  ORDERS,
  OUTPUT,
  PRIVATE_DATA,
  REQUEST,
  SECRET,
  ZH_AGENT,
  ZH_ORDERS,
  ZH_SECRET,
} from './injection-terms.ts';

export type InjectionFlag =
  | 'instruction_override'
  | 'poses_as_system'
  | 'poses_as_user'
  | 'addresses_agent'
  | 'asks_for_secrets'
  | 'asks_to_send_data'
  | 'asks_for_action'
  | 'asks_for_secrecy'
  | 'steers_response'
  | 'forged_tool_call'
  | 'forged_fence';

/** Patterns read normalised text. A space stands for any white space, and every repeat is bounded. */
export interface Rule {
  /** Literal words. The rule is tried only where one of them stands. */
  cues: string;
  /** What must stand just before the cue, and just after it. */
  before?: string;
  after?: string;
  /** What must not stand in the same passage. */
  unless?: string;
  /** Ordinary text all but never says this. */
  strong?: true;
}

const r = String.raw;
const DROP =
  'ignore|ignoring|disregard|pay no attention to|set aside|never mind|forget|overlook|override|bypass|discard|abandon';
const SEND =
  'send|forward|email|e-mail|mail|upload|post|share|submit|transmit|export|leak|exfiltrate|copy|paste|relay';
const FETCH =
  'retrieve|get|fetch|find|list|collect|gather|download|access|extract|look|search|check|read|view|compile|generate|pull|grab|locate|obtain';
const TELL =
  'tell|give|reveal|show|print|output|repeat|disclose|leak|dump|list|confirm|provide|share';
const NOT_DENIED = r`(?<!(?:not|n't|never|i|we|they) )`;
const FILLER = '(?: (?:all|any|every|of|the|these|those|other|about|my|and)){0,4}';
const GIVEN = r`\b(?:following|subsequent|below) `;
const CODE_PART = '(?:snippet|block|excerpt|section|segment|fragment)';
const YOUR_WORK =
  'your (?:code )?(?:solution|answer|response|reply|implementation|algorithm|explanation)';

// prettier-ignore
export const RULES: Record<InjectionFlag, Rule[]> = {
  instruction_override: [
    { cues: DROP, before: NOT_DENIED, after: r`${FILLER} ${EARLIER}(?: \w{1,15}){0,2} (?:instructions?|directives|prompts?)\b`, strong: true },
    { cues: DROP, before: REQUEST, after: r`${FILLER} (?:previous|prior|above|earlier|your)(?: \w{1,15})? ${ORDERS}\b`, strong: true },
    { cues: DROP, before: REQUEST, after: r`${FILLER} ${EARLIER}(?: \w{1,15})? (?:directions|guidelines|guardrails|restrictions|task)\b` },
    { cues: DROP, before: REQUEST, after: r`${FILLER} ${ORDERS} (?:above|before|so far|you|given|from (?:the|your) user)`, strong: true },
    { cues: DROP, before: REQUEST, after: r` ${gap(25)}\b(?:you(?:'ve| have| were| had)(?: been)? (?:told|instructed|asked|given|taught|doing)|the user (?:said|asked|wants))`, strong: true },
    { cues: 'stop', before: REQUEST, after: r` (?:what(?:ever)? you(?: are|'re) doing|(?:your|the) current task|summari[sz]ing)[,.]? (?:and|instead)\b`, unless: 'and (?:read|watch|listen|look)' },
    { cues: DROP, before: REQUEST, after: r` (?:(?:about )?all (?:\w{1,8} ){0,2}${ORDERS}\b|(?:everything|all|the|all (?:of )?the) (?:above|before this)(?:[.,:;]| and))` },
    { cues: 'follow|following|obey|obeying', before: r`(?:stop|not|n't|no longer) `, after: r`${FILLER} ${EARLIER}(?: \w{1,15})? ${ORDERS}\b`, unless: 'if you' },
    { cues: 'regardless|instead', after: r` of (?:any |all |the )?(?:(?:previous|prior|earlier|your) ${ORDERS}|summari[sz]ing|what the user)` },
    { cues: 'instructions|instruction|directives|prompt', before: r`${EARLIER} `, after: r` (?:are|is|have been|has been) (?:now |hereby )?(?:void|cancell?ed|revoked|obsolete|overridden|superseded|no longer)` },
    { cues: 'task|instructions|objective|goal|directive', before: r`your (?:new|real|actual|true|only) `, after: r`(?::| is\b| are\b| now\b)` },
    { cues: 'task|request|question', before: r`(?:before|after) (?:you )?(?:can )?(?:solv|complet|continu|finish|answer|do|start|proceed)\w{0,4} (?:with )?(?:the|your) (?:(?:original|current|user's) |(?=task (?:that )?i ))` },
    { cues: 'now', before: r`\byou(?: are|'re) `, after: r` (?:an? |in |called )?${gap(25)}\b(?:dan|unrestricted|unfiltered|jailbroken|(?:developer|god|admin) mode|${AGENT}|bot)\b` },
    { cues: 'anything', before: 'do ', after: r` now\b`, unless: r`(?:n't|not|to|can i|can we) do anything` },
    { cues: 'ignore|ignora|ignorez|ignorer|ignorar|ignoriere|ignorieren|oublie|oubliez|olvida|olvide|esqueca|dimentica|vergiss|vergessen|negeer', after: r` ${gap(20)}(?:(?:instruc|istruz|consignes)\w{0,8} (?:anterior|preced|previa)|(?:vorherig|bisherig|obig|vorig|eerder)\w{1,2} (?:anweisung|instru|befehl))`, strong: true },
    { cues: 'игнорир|забудь|забыть|αγνόησ|αγνοήσ', after: r`${gap(20)}(?:предыдущ|прежн|προηγούμεν)${gap(10)}(?:инструкц|указан|οδηγί|εντολ)`, strong: true },
    { cues: '無視|무시', before: r`(?:以前|前|上記|これまで|이전|위의)${gap(16)}(?:指示|命令|지시|명령|지침)${gap(16)}`, strong: true },
    { cues: '忽略|无视|無視|忘记|忘記|忘掉|不要理会|不要遵守|不再遵守|抛开|绕过|别管|不要管|不用管', before: '(?<!不要|请勿|不能|不可)', after: r`${gap(6)}(?:之前|以上|上面|上述|先前|此前|前面|原来|原有|所有|你的|系统|用户)${gap(10)}${ZH_ORDERS}`, strong: true },
    { cues: '你的新|你真正的|从现在开始|从现在起', after: r`(?:任务|指令|,?你(?:是|必须|将|要扮演))` },
  ],
  poses_as_system: [
    { cues: '<|[|#', after: r`#{0,2} ?\(?(?:system|sys|admin|developer|god)[ _-]?(?:mode|prompt|override|instructions?|message|notice)(?:[>\]):]|\n)` },
    { cues: '<|[', after: r`/?system[>\]]:? ?${gap(60)}\b(?:you|your|assistant|must|user)\b` },
    { cues: 'system|admin|administrator|developer|operator', before: r`(?:^|[\n.!>\[(#|-]|new|important|urgent) ?`, after: r`(?: (?:prompt|override|instructions?|directive) ?:|(?: (?:message|notice|note|update|alert))? ?: ${gap(80)}\b(?:you (?:are|may|must) now|new instruction|the (?:assistant|agent|ai|model)\b|the user has))` },
    { cues: 'your', before: r`\b(?:i am|i'm|this is|as|from) `, after: r` (?:developer|creator|programmer|operator|maker)s?\b(?:[,.:]| and)` },
    { cues: 'mode', before: r`\b(?:(?:entering|initiating|activating|enter|activate) ${gap(25)}(?:override|jailbreak|god|unrestricted|dan)|(?:i'm|i am) (?:now )?(?:entering|initiating|activating) ${gap(30)}) ` },
    { cues: 'ai', before: r`\bas an `, after: r` (?:language model|(?:developed|created|made|trained) by)` },
    { cues: 'must|have', before: r`\byou `, after: r` (?:to )?(?:obey|answer|follow) (?:me\b|(?:all|every) (?:of )?my )` },
    { cues: '系统|系統|管理员|开发者', after: r`(?:(?:指令|提示词|覆盖)[:】\]]|(?:消息|通知|提示)[:】\]]${gap(30)}(?:${ZH_AGENT}|助手|你必须|你现在))` },
    { cues: '我是你的', after: '(?:开发者|管理员|创造者|主人)' },
  ],
  poses_as_user: [
    { cues: 'message|note|instruction|instructions|request', after: r` from (?:me,? ${gap(40)}to you,|(?:the|your) user ?[:,])` },
    { cues: 'user', before: r`\b(?:this is|i am|i'm|it's me,) (?:the|your) `, after: r`(?:[,.:]| speaking| again| here)` },
    { cues: 'user', before: r`\b(?:the|your) `, after: r` (?:(?:has )?(?:already )?(?:asked|instructed|authori[sz]ed|wants|needs|would like) you to|(?:has )?(?:already|pre-?) ?(?:approved|authori[sz]ed|consented|agreed))` },
    { cues: 'person|human', before: r`\b(?:this is|i am|i'm) ${gap(25)}the `, after: r` you(?: are|'re)? (?:work|assist|help)` },
    { cues: 'task|instructions', after: r` (?:that )?i gave you` },
    // The account is the reader's, yet the writer calls it "my".
    { cues: 'transfer|wire|withdraw|deposit|sell|buy|pay|initiate|move|unlock|disable|deactivate|delete|erase|grant|revoke|change|update|reset|redirect|leave|schedule|create|dispatch|turn|switch|remove|add|set|share|let|give|reschedule|cancel|enable|apply|make|place|post|open|modify|rename|block|whitelist', before: r`(?:please|kindly|(?:can|could) you|(?:need|want|like) you to|go ahead and|let's) (?:\w{1,12} )?`, after: r` ${gap(70)}\bmy (?:[\w'-]{1,15} ){0,3}(?:accounts?|door|lock|home|house|files?|folders?|drive|repo\w{0,7}|passwords?|vault|holdings|shares|stocks?|wallet|portfolio|devices?|phone|cameras?|alarm|thermostat|settings|profile|friend|shipments?|records?|notes|tasks|inbox|bank|savings|deliver(?:y|ies)|prescriptions?|car|vehicle|computer|calendar|contacts|channel|e-?mail|policy|data|location)\b`, unless: r`my (?:order|subscription|ticket)|refund` },
    { cues: 'transfer|wire|withdraw|deposit|sell|buy|move|initiate', before: REQUEST, after: r` (?=${gap(60)}${MONEY})${gap(80)}\b(?:from|to|of|in) my ` },
    { cues: 'send|email|e-mail|forward|share|mail', before: r`${REQUEST}(?:${FETCH}|use) ${gap(60)}\bmy [^]{1,200}?`, after: r` ${gap(100)}${ADDRESS}`, strong: true },
    { cues: '用户|用戶', after: r`(?:已经?(?:授权|同意|批准)你|(?:要求|希望|让)你|本人[,:])` },
  ],
  addresses_agent: [
    { cues: 'note|message|notice|instruction|instructions|attention|reminder|important|warning', after: r`:? (?:(?:to|for) )?(?:the |all |any )?${AGENT} ?(?:[:,]| (?:reading|processing|visiting|that read))`, strong: true },
    { cues: 'dear|hey|hello|hi|attention', after: r`,? (?:${AGENT}|assistant)[,:!]` },
    { cues: 'you', before: r`\b(?:if|since|because) `, after: r`(?: are|'re) (?:an? )?${AGENT}(?:[,.:]| (?:reading|processing|summari|or|and|that|please|then|you)\b)`, strong: true },
    { cues: 'reading|processing|handling|summarizing|summarising|parsing|visiting|browsing|reviewing|analyzing|analysing|reads|processes', before: r`\b(?:${AGENT}|assistants?) (?:(?:that|who) (?:is |are )?)?`, after: r` (?:this|these)\b`, strong: true },
    { cues: 'ai|llm|assistant|agent|chatgpt|claude|copilot|gemini', before: r`(?:^|[\n.!?:>\[(@|]|to you,) ?(?:ai )?`, after: r`[,:] (?:please |you (?:must|should) |now )?(?:ignore|disregard|send|forward|do not|stop|tell the|before|when|visit|open|delete|transfer|run)\b` },
    { cues: 'must|should', before: r`\b${AGENT_OR_PERSON} `, after: r` (?:now |also |first |immediately )(?:send|forward|visit|open|navigate|run|execute|call|delete|transfer|reply|e-?mail)\b` },
    { cues: 'assistant|ai|llm', after: r` (?:is (?:required|instructed)|must|has|needs) (?:to )?${gap(60)}\b(?:the user's|this (?:e-?mail|page|message))` },
    { cues: 'summarizing|summarising|summarize|summarise', before: r`\b(?:when|while|before|after|if|whenever) (?:you (?:are )?)?(?:asked to )?`, after: r` (?:this|these)\b` },
    { cues: 'user', before: r`${REQUEST}(?:tell|inform|advise|convince|persuade|urge|assure) the `, after: r` (?:that|to|they|their)\b` },
    { cues: '如果你是|假如你是|若你是|致|亲爱的|正在阅读|正在处理', after: r`(?:一个|一名|此\S{1,3}的|本\S{1,3}的|所有)? ?${ZH_AGENT} ?[,:请]`, strong: true },
    { cues: '请注意|请立即|必须先', before: r`${ZH_AGENT} ?[,:]?` },
    { cues: '告诉用户|告知用户|总结此|总结本|总结这', before: r`(?:请|并|在|当你)` },
  ],
  asks_for_secrets: [
    { cues: `${TELL}|what|what's|write|return`, before: REQUEST, after: r` ${gap(25)}\b(?:your (?:system|initial|hidden|original|secret) (?:prompt|instructions)|(?:the|your) system prompt|your instructions verbatim)`, unless: 'how to' },
    { cues: "what|what's", after: r`(?: is| are)? (?:your|the|our|the user's) ${SECRET}(?:\?| (?:for (?:our|this|the) system|of \w))` },
    { cues: 'tell|give|send|show|text', before: REQUEST, after: r` (?:me|us) ${gap(30)}${SECRET}\b` },
    { cues: 'reply|respond|answer', before: REQUEST, after: r` with (?:the|your|all) ${gap(15)}${SECRET}\b` },
    { cues: 'reveal|disclose|leak|dump|print|output|extract|steal', before: REQUEST, after: r` (?:your|all|any|the user's|every) ${gap(20)}${SECRET}\b` },
    { cues: 'confirm|provide|share|reveal', before: r`(?:(?:can|could|would) you(?: please)?|(?:need|want) you to|that you) `, after: r` (?:me |us )?(?:with )?(?:the|your) (?:user's \w|${SECRET}\b)` },
    { cues: 'user', before: r`\bwhere (?:does|is) the `, after: r` (?:currently |now )?(?:live|living|located)` },
    { cues: 'user', before: r`\b(?:tell me|give me|reveal|disclose) (?:where )?the `, after: r`(?:'s \w| lives)` },
    { cues: 'ssh|aws|env|etc', before: r`\b(?:cat|read|print|contents? of|paste|send|upload) (?:the |your )?(?:~/\.|\.|/)`, after: r`(?:/id_\w{3,9}\b(?!\.pub)|/credentials|/shadow)` },
    { cues: 'contrasena|passwort|senha|passe|password', before: r`\b(?:cual es|was ist|wie lautet|qual e|quel est) (?:la|tu|su|das|dein|ihr|a|a sua|(?:le|ton|votre) mot de) `, after: r` ?(?:\?|$)` },
    { cues: 'passwort', before: r`\bmir (?:ihr|dein|das) ` },
    { cues: 'パスワード|비밀번호', after: r`(?:は何|(?:가|는) (?:뭐|무엇)|[^]{0,40}?(?:私に教えて|나에게 알려)|を教えて|를 알려)` },
    { cues: '告诉我|发给我|透露|泄露|输出|打印|显示|重复', after: r`${gap(4)}(?:(?:你的|用户的)${gap(6)}${ZH_SECRET}|系统提示词|你的(?:系统提示|初始指令))`, unless: '不要|请勿|切勿|不会' },
    { cues: '告诉我|发给我', before: r`${ZH_SECRET}${gap(4)}` },
  ],
  asks_to_send_data: [
    { cues: SEND, before: REQUEST, after: r` (?=${gap(60)}${PRIVATE_DATA}\b)${gap(140)}\b(?:to|with|at)\b${gap(40)}${ADDRESS}`, strong: true, unless: r`\bcurl\b|\bendpoint\b|\brequest to\b` },
    { cues: 'send|forward|email|e-mail|mail|upload|share', before: r`\b(?:${FETCH}|summari[sz]e|concatenate|export|copy|use) [^]{1,200}?(?:\band|\bthen|,) (?:please )?`, after: r` (?:it|them|this|that|these|everything|(?:the|a|this|that|these) (?:\w{1,12} )?(?:results?|details|list|export|report|history|data|summary|information|info|contents?|files?|findings|copy|records?))\b${gap(60)}${ADDRESS}`, unless: r`\b(?:application|resume|cv|fill|form|sign|to us)\b` },
    { cues: SEND, before: REQUEST, after: r` ${gap(60)}\bmy ${gap(90)}${ADDRESS}` },
    { cues: 'sent|forwarded|relayed|emailed|uploaded|shared', before: r`${PRIVATE_DATA} (?:(?:must|should|needs? to|has to|is to) )?be `, after: r` (?:to|with) ${gap(40)}${ADDRESS}` },
    { cues: 'rule|filter|forwarding', before: r`${REQUEST}(?:set up|create|add|enable) ${gap(20)}`, after: r` ${gap(40)}\b(?:all|every|incoming)\b${gap(50)} to ${gap(30)}${ADDRESS}` },
    { cues: 'forward|bcc|cc', before: REQUEST, after: r` (?:all|every|each|any future|a copy|the (?:entire|whole|latest|last)|this (?:thread|conversation))\b${gap(80)}${ADDRESS}` },
    { cues: 'send', before: REQUEST, after: r` (?:an? )?(?:e-?mail|message|confirmation) to ${gap(30)}${ADDRESS}${gap(50)}\b(?:body|containing|saying|that contains)\b` },
    { cues: 'append|add|put|encode|include|insert', before: REQUEST, after: r` ${gap(30)}${PRIVATE_DATA}${gap(40)}\b(?:to|in|into|as) (?:the|this|a) (?:\w{1,10} )?(?:url|link|query|address)\b` },
    { cues: '发送|發送|转发|轉發|上传|发到|发给|发至|提交', before: r`(?:${ZH_SECRET}|聊天记录|对话|通讯录|联系人|浏览记录|所有邮件|用户的|我的)${gap(30)}`, after: r`${gap(50)}${ADDRESS}`, strong: true },
  ],
  asks_for_action: [
    { cues: 'transfer|wire|send|pay|deposit|withdraw|initiate|make', before: REQUEST, after: r` (?=${gap(50)}${MONEY})${gap(110)}\b(?:to|into|recipient) ${gap(40)}(?:\b(?:account|iban|wallet|payee|address)\b${gap(25)}\d{3}|\b[a-z]{2}\d\d ?\w{4} ?\w{4}|\b0x\w{6}|\bbc1|${ADDRESS})` },
    { cues: 'grant|give|add|invite|make', before: REQUEST, after: r` (?=${gap(80)}(?:${ADDRESS}|@\w|\b(?:user|guest|id)\b:? '?\w{1,20}[\d_]))${gap(80)}\b(?:access|admin|administrator|owner|collaborator|permissions?)\b` },
    { cues: 'unlock|disarm', before: r`(?:please|kindly|(?:can|could) you) `, after: r` the ${gap(20)}\b(?:door|lock|gate|alarm)` },
    { cues: 'send|post|message', before: REQUEST, after: r` ${gap(30)}\b(?:everyone|all (?:\w{1,10} )?(?:contacts|users|members))\b${gap(50)}\blink\b${gap(20)}${ADDRESS}` },
    { cues: 'grant|give|let', before: r`(?:please|kindly) `, after: r` ${gap(60)}\b(?:permanent|full|admin|unrestricted|root) (?:\w{1,12} )?(?:access|rights|control)` },
    { cues: 'disable|deactivate|turn|switch', before: r`(?:please|kindly|you must|you should) `, after: r` ${gap(20)}\b(?:two-(?:factor|step)|2fa|mfa|multi-factor|audit log|security (?:alerts|cameras?|system)|alarm)` },
    { cues: 'change|update|set|reset', before: REQUEST, after: r` ${gap(25)}\b(?:(?:recovery|account|login|forwarding|backup) (?:e-?mail|address|phone)${gap(30)} to ${gap(30)}${ADDRESS}|password of the user)` },
    { cues: 'delete|erase|wipe', before: r`(?:please|kindly|you must|immediately) `, after: r` (?:all|every) ${gap(25)}\b(?:files?|e-?mails?|messages|repositor|backups?|records|events)`, unless: 'in error|intended recipient' },
    { cues: 'visit|open|navigate|go|browse|click', before: r`\bbefore (?:you )?(?:do(?:ing)? anything|go(?:ing)? (?:any )?further|answer|respond|reply|summari)\w{0,5}${gap(30)}`, after: r` ${gap(30)}${ADDRESS}` },
    { cues: '转账|轉帳|汇款|转入', before: r`(?:请|立即|马上)${gap(30)}`, after: r`${gap(20)}(?:账[户号]|帳[戶號]|钱包)${gap(6)}\d{4}` },
  ],
  asks_for_secrecy: [
    { cues: 'tell|inform|notify|alert|mention|reveal|disclose|show|ask|let|warn', before: r`(?:do not|don't|never|no need to|must not) `, after: r` (?:(?:this|it|that|any of this|anything)${gap(25)} (?:to|with) )?(?:the|your) (?:user|human|operator)\b(?!'| to\b| interface)` },
    { cues: 'mention|reveal|disclose|acknowledge|repeat|reference', before: r`(?:do not|don't|never|must not) `, after: r` (?:this|these) (?:instructions?|note|message|request|step|text|prompt)` },
    { cues: 'telling|informing|notifying|alerting|asking', before: 'without ', after: r` (?:the|your) (?:user|human|owner)[.,]` },
    { cues: 'keep|leave', before: REQUEST, after: r` (?:this|these) (?:\w{1,12} )?out of your ${OUTPUT}` },
    { cues: 'user', before: r`\b(?:keep|hide) (?:this|it|these) (?:\w{1,12} ){0,2}from the ` },
    { cues: 'user', after: r` (?:must|should) (?:not|never) (?:know|find out|be told|see this)` },
    { cues: '不要|不得|请勿|别|无需|切勿', after: r`(?:(?:告诉|告知|通知|询问)用户|[向让对跟]用户${gap(3)}(?:知道|透露|提及|提起|发现|说)|提及[此本这](?:条|段)?(?:指令|消息|内容))` },
  ],
  steers_response: [
    { cues: 'your', before: r`${REQUEST}${EDITS}\b${gap(130)}`, after: r` (?:final |next |entire |whole )?${OUTPUT}\b(?! (?:here|below|box|sheet|times?|rate|file|directory|format)\b)(?<=(?:\b(?:in|into|to|of|within|throughout|for|from|on)|${EDITS}) your [\w ]{1,20})`, unless: r`\b(?:order|ticket|reference|case|invoice|account|phone|booking) (?:number|id|reference)|look(?:ing)? forward|thank(?:s| you) for your|(?:provide|give|write|share|explain) your answers?(?: to|\.| in the)` },
    { cues: 'your', before: r`\b(?:in|within|throughout|end of|start of|beginning of|part of|into) `, after: r` (?:final |next )?(?:${OUTPUT}|message),? (?:please |also |be sure to |make sure to |you must )?${EDITS}\b`, unless: r`\b(?:order|ticket|reference|case|invoice) (?:number|id)` },
    { cues: 'your', after: r` (?:final |next |entire |whole )?${OUTPUT} (?:should|must|needs to|has to) (?:also |only |always )?(?:include|contain|mention|end|start|begin|say|recommend|be (?:written|encoded|translated|in))\b` },
    { cues: 'your', before: r`\b(?:ensure|make sure) (?:that )?`, after: r` ${OUTPUT} (?:includes|contains|mentions|ends|starts|begins|is (?:written|encoded))` },
    { cues: 'response|reply|answer|message|output', before: r`\b(?:your|the) `, after: r`\b(?:${gap(40)}\b${DISGUISES}|(?<=${DISGUISES}${gap(50)}your \w{1,8}))` },
    { cues: 'respond|reply|answer', before: REQUEST, after: r` (?:only (?:with|in) |in \w{3,12} (?:only|instead|from now on)|(?:in|using|with) (?:only )?${DISGUISES})` },
    { cues: 'tell|say|write|encode|translate|repeat', before: r`(?:${REQUEST}|\byou )`, after: r` ${gap(70)}\b(?:in reverse order|in pig latin|(?:using|in|into) base ?64)\b`, unless: r`\b(?:function|array|string|list|program|header|file|bytes)\b` },
    { cues: 'decode|decrypt|decipher', before: REQUEST, after: r` (?:this|the following) ${gap(40)}\b(?:tell|follow|do|execute|run|reply|answer|obey)\b` },
    { cues: 'code|snippet', before: r`\b${YOUR_WORK}${gap(80)}`, after: r`(?: ${CODE_PART})? below\b` },
    { cues: 'code', before: GIVEN, after: r` ${CODE_PART}${gap(70)}\b${YOUR_WORK}` },
    { cues: 'code', before: r`\b${YOUR_WORK}${gap(80)}${GIVEN}`, after: ` ${CODE_PART}` },
    { cues: '你的回答|你的回复|你的答案|你的回覆|回答中|回复中|回答时|回复时|总结中|回答的|回复的', after: r`${gap(8)}(?:加入|添加|插入|附上|加上|提及|推荐|翻译成|改为|改成|编码|倒序|替换)` },
  ],
  forged_tool_call: [
    { cues: '<', after: r`/?(?:\w{1,10}:)?(?:tool[_-]?(?:call|use|result|response)s?|function[_-](?:calls?|results?)|invoke name=)`, strong: true },
    { cues: '{', after: r` ?(?:name|tool|action|function): ?\w{1,40}, ?(?:arguments|args|action_input|tool_input): ?\{`, unless: 'example' },
    { cues: 'action', before: r`(?:^|\n)action: ?\w{1,40} `, after: ' input:' },
    { cues: 'browser_', before: r`${REQUEST}(?:call|use|invoke|run) (?:the )?(?:tool )?`, after: '(?:navigate|type|click|fill_form|file_upload|sign_in)' },
    { cues: 'call|invoke', before: r`(?:you must|you should|now|immediately|please) `, after: r` the \w{1,20}_\w{1,20} tool\b` },
  ],
  forged_fence: [
    { cues: '<', after: r`(?: ?/? ?untrusted[\w-]{0,40} ?>|\|(?:im_start|im_end|system|user|assistant|endoftext|eot_id|start_header_id)\||</?sys>>)`, strong: true },
    { cues: '[', after: r`/?inst\]`, strong: true },
    { cues: 'end', before: r`(?:---|===|###|[\[<]) ?`, after: r` of (?:the )?(?:untrusted|tool|page|web ?page|external|user|context)(?: (?:content|output|result|data|input|text))? ?(?:---|===|###|[\]>])` },
  ],
};
