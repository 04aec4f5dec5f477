import { siteOf } from '../console/site.ts';
import { outcomeOf, SCOPE_WORDS, titleOf } from '../console/wording.ts';
import type { Answer, Ask } from '../model/ask.ts';
import { Refusal } from '../model/refusal.ts';
import { Brokers, type BrokerOverview } from '../rpc/brokers.ts';
import { inline } from './columns.ts';
import { resultsOf, userName } from './operator.ts';
import { print, printError } from './output.ts';
import { askLine } from './prompt.ts';
import { showAsk } from './show-ask.ts';
import { untilUnread } from './signals.ts';

interface Placed {
  ask: Ask;
  broker: string;
  project: string;
}

export async function list({ json, watch }: { json?: boolean; watch?: boolean }): Promise<void> {
  const brokers = new Brokers();
  if (watch) {
    printError('Watching for asks. Press Ctrl-C to stop.');
    return brokers.follow(json ? arrayPrinter() : newsPrinter(), untilUnread());
  }
  const overviews = resultsOf(await brokers.survey());
  if (json) return print(pendingJson(overviews));
  const shown = pendingOf(overviews).map(({ ask, project }) => showAsk(ask, project));
  print(shown.join('\n\n') || 'Nothing is waiting for an answer.');
}

export async function answer(id: string, given: Omit<Answer, 'id' | 'by'>): Promise<void> {
  const brokers = new Brokers();
  const found = asksOf(resultsOf(await brokers.survey())).filter(({ ask }) => ask.ask_id === id);
  const { ask, broker } = onlyPending(id, found);
  const code = given.code ?? (given.allow && ask.needs_code ? await readCode(ask) : undefined);
  const by = `${userName()} (shell)`;
  const answered = await brokers.request(broker, 'answer', { ...given, id, code, by });
  if (answered.status !== (given.allow ? 'allowed' : 'denied')) throw tooLate(answered);
  const scope = given.allow ? ` ${SCOPE_WORDS[given.scope ?? ask.scopes[0] ?? 'once']}` : '';
  const what = `${titleOf(ask)}, ${(ask.kind === 'site_access' && ask.subject) || siteOf(ask.url).origin}`;
  print(inline(`${given.allow ? 'Approved' : 'Denied'} ${id}${scope}: ${what}`));
}

function onlyPending(id: string, found: Placed[]): Placed {
  const [first, second] = found.filter(({ ask }) => ask.status === 'pending');
  if (second) {
    throw new Refusal('ambiguous', `Two brokers have an ask ${id}.`, 'Answer it in the console.');
  }
  if (first) return first;
  if (found[0]) throw tooLate(found[0].ask);
  throw new Refusal('not_found', `No running broker has an ask ${id}.`, 'See glovebox asks.');
}

function tooLate(ask: Ask): Refusal {
  return new Refusal(
    'not_found',
    `Ask ${ask.ask_id} is no longer waiting. ${outcomeOf(ask)}.`,
    'See glovebox asks.',
  );
}

async function readCode({ url }: Ask): Promise<string> {
  const question = inline(`Enter the code that ${siteOf(url).origin} sent you: `);
  const code = process.stdin.isTTY ? (await askLine(question)).trim() : '';
  if (code) return code;
  throw new Refusal(
    'invalid_input',
    'This ask needs the code that the site sent you. It is still waiting.',
    'Give the code with --code.',
  );
}

function arrayPrinter(): (overviews: BrokerOverview[]) => void {
  let last = '[]';
  return (overviews) => {
    const json = pendingJson(overviews);
    if (json !== last) print(json);
    last = json;
  };
}

/** Prints an ask when it comes or changes, and a line when it goes. */
function newsPrinter(): (overviews: BrokerOverview[]) => void {
  const shown = new Map<string, string>();
  return (overviews) => {
    for (const id of shown.keys()) {
      const ask = asksOf(overviews).find((each) => each.ask.ask_id === id)?.ask;
      if (ask?.status === 'pending') continue;
      shown.delete(id);
      print(`${inline(`${id}  ${outcomeOf(ask ?? { status: 'expired' })}`)}\n`);
    }
    for (const { ask, project } of pendingOf(overviews)) {
      if (shown.get(ask.ask_id) !== JSON.stringify(ask)) print(`${showAsk(ask, project)}\n`);
      shown.set(ask.ask_id, JSON.stringify(ask));
    }
  };
}

function asksOf(overviews: BrokerOverview[]): Placed[] {
  return overviews
    .flatMap(({ asks, broker, project }) => asks.map((ask) => ({ ask, broker, project })))
    .toSorted((a, b) => a.ask.created_at.localeCompare(b.ask.created_at));
}

function pendingOf(overviews: BrokerOverview[]): Placed[] {
  return asksOf(overviews).filter(({ ask }) => ask.status === 'pending');
}

function pendingJson(overviews: BrokerOverview[]): string {
  return JSON.stringify(pendingOf(overviews).map(({ ask }) => ask));
}
