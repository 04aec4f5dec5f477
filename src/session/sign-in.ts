import { Refusal } from '../model/refusal.ts';
import type { Report } from '../model/report.ts';
import type { Control } from '../snapshot/controls.ts';
import type { Reading } from '../snapshot/reading.ts';
import { signInStep, type SignInStep } from '../snapshot/sign-in-step.ts';
import { totpCode } from '../store/totp.ts';
import type { Account } from '../store/vault.ts';
import { lapsed } from './approvals.ts';
import type { Call } from './call.ts';
import { fill } from './fill.ts';
import { again, click } from './reach.ts';
import { clearSecrets, fillSecret } from './secret-fill.ts';
import { readOnly } from './refusals.ts';
import { pressOn } from './sending.ts';

const MIN_CODE_SECONDS = 3;

/** Signs in to the current page from the vault, after one ask unless the account is unattended. */
export async function signIn(call: Call, name: string | undefined): Promise<Report> {
  const { session, tab } = call;
  if (session.settings.preset === 'read-only') throw readOnly();
  const account = await chooseAccount(call, name);
  if (!isChallenged(call, account) && !signInStep(await call.read(), originsOf(account))) {
    throw new Refusal(
      'not_found',
      "There is no sign-in form of the account's site on this page.",
      'Open its sign-in page, then call this again.',
    );
  }
  if (account.unattended) return new SignIn(account).run(call);

  const { url, committedAt } = tab.navigation;
  throw session.approvals.raise({
    kind: 'sign_in',
    key: `sign in ${account.name} ${committedAt}`,
    url,
    detail:
      'Sign in from the vault. The agent then works as this account, and never sees its password.',
    subject: account.name,
    fields: [
      { name: 'Username', value: account.username },
      { name: 'Entered only at', value: originsOf(account).join(', ') },
    ],
    accept({ desk }) {
      if (tab.closed || tab.navigation.committedAt !== committedAt) throw lapsed();
      desk.select(tab);
    },
    carryOut: (later) => new SignIn(account).run(later),
  });
}

function originsOf({ origin, via }: Account): string[] {
  return [origin, ...via];
}

/** Whether the page is the answer of the account's site to a request without its HTTP credential. */
function isChallenged({ tab: { navigation }, session }: Call, account: Account): boolean {
  const origin = URL.parse(navigation.url)?.origin ?? '';
  return (
    originsOf(account).includes(origin) &&
    session.wall.challenged.has(origin) &&
    (navigation.status === 401 || !!navigation.failure)
  );
}

/** The agent learns only of accounts that belong to the page in front of it. */
async function chooseAccount(call: Call, name: string | undefined): Promise<Account> {
  const { tab, session } = call;
  const frames = tab.navigation.failure
    ? []
    : (await call.read()).page.nodes.filter((node) => node === node.frame.root);
  const origins = tab.isPreview
    ? []
    : [tab.navigation.url, ...frames.map(({ frame }) => frame.url)].map(
        (url) => URL.parse(url)?.origin,
      );
  const accounts = await call.op.race(session.services.vault.accounts());
  const fitting = accounts.filter((account) =>
    originsOf(account).some((origin) => origins.includes(origin)),
  );
  const [account, other] = fitting.filter((one) => name === undefined || one.name === name);
  const listed =
    fitting.length > 0
      ? `Accounts for this page: ${fitting.map((one) => one.name).join(', ')}.`
      : undefined;
  if (other)
    throw new Refusal('ambiguous', 'Several accounts fit this page.', `Name one. ${listed}`);
  if (account) return account;
  throw new Refusal(
    'not_found',
    "The vault has no such account for this page's origin.",
    listed ?? "Open the account's own site, or ask for a takeover with browser_ask.",
  );
}

/** Each of a sign-in's steps is tried once, since a second wrong try can lock an account. */
class SignIn {
  readonly #done = new Set<'username' | 'password' | 'code'>();

  constructor(private readonly account: Account) {}

  /** `code` is one that the operator was sent. */
  async run(call: Call, code?: string): Promise<Report> {
    const { session } = call;
    const { account } = this;
    session.pauseOthers(this, 'the vault is signing in');
    try {
      const work = () =>
        isChallenged(call, account) ? this.#answerChallenge(call) : this.#steps(call, code);
      const report = await session.holds.permitting(originsOf(account), () => call.act(work), true);
      if (report.refusal) return report;
      await session.savedStates.save(call, [account]);
      return {
        ...report,
        notices: [{ note: `Signed in as account ${account.name}.` }, ...(report.notices ?? [])],
      };
    } finally {
      session.forgetLogs();
      session.pause.lift(this);
    }
  }

  async #answerChallenge(call: Call): Promise<void> {
    const { tab, session } = call;
    const { username, password } = this.account;
    session.secrets.guard(password);
    session.secrets.guard(Buffer.from(`${username}:${password}`).toString('base64'));
    session.wall.siteCredential = {
      origin: new URL(tab.navigation.url).origin,
      username,
      password,
    };
    try {
      tab.navigation.enter('requested');
      await tab.input(call.op, tab.cdp, 'Page.reload', {});
      await call.settle();
    } finally {
      session.wall.siteCredential = undefined;
    }
    if (tab.navigation.status === 401) throw rejected();
  }

  async #steps(call: Call, code: string | undefined): Promise<void> {
    try {
      for (;;) {
        const reading = await call.read();
        const step = signInStep(reading, originsOf(this.account));
        const stage = step?.password ? 'password' : step?.code.length ? 'code' : 'username';
        if (!step || (stage === 'username' && this.#done.size > 0 && !this.#done.has('username')))
          break;
        if (this.#done.has(stage) || (stage === 'password' && this.#done.has('code')))
          throw rejected();
        await this.#fillStep(
          call,
          reading,
          step,
          step.code.length > 0 ? (code ?? (await this.#code(call))) : undefined,
        );
        this.#done.add(stage);
        await call.settle();
      }
      if (!this.#done.has('password') && !this.#done.has('code')) throw rejected();
    } finally {
      await clearSecrets(call).catch(() => {});
    }
  }

  async #fillStep(
    call: Call,
    reading: Reading,
    step: SignInStep,
    code: string | undefined,
  ): Promise<void> {
    const fresh = (control: Control) => again(call, { reading, control });
    const { username, password, submit } = step;
    const { committedAt } = call.tab.navigation;
    if (username) await fill(call, await fresh(username), this.account.username, 'paste');
    if (password) await fillSecret(call, await fresh(password), this.account.password);
    if (step.code.length === 1) await fillSecret(call, await fresh(step.code[0]!), code!);
    for (const [at, digit] of step.code.length > 1 ? step.code.entries() : [])
      await fillSecret(call, await fresh(digit), code![at] ?? '');
    if (code) await call.settle();

    // Code fields often send their form as soon as they are full.
    const last = submit ?? password ?? step.code.at(-1) ?? username!;
    const found =
      call.tab.navigation.committedAt === committedAt
        ? await fresh(last).catch(() => undefined)
        : undefined;
    if (found) await (submit ? click(call, found) : pressOn(call, found, 'Enter'));
  }

  async #code(call: Call): Promise<string> {
    const { totp, name } = this.account;
    if (totp) {
      const { secondsLeft } = totpCode(totp);
      if (secondsLeft < MIN_CODE_SECONDS) await call.op.sleep(secondsLeft * 1000 + 100);
      return totpCode(totp).code;
    }
    const { tab } = call;
    const { url, committedAt } = tab.navigation;
    throw call.session.approvals.raise({
      kind: 'sign_in',
      key: `code ${name}`,
      url,
      detail: 'The site wants a code, such as one that it sent you by text or mail.',
      subject: name,
      needs_code: true,
      pauses: true,
      accept() {
        if (tab.closed || tab.navigation.committedAt !== committedAt) throw lapsed();
      },
      carryOut: (later, { code }) => this.run(later, code),
    });
  }
}

function rejected(): Refusal {
  return new Refusal(
    'denied',
    'The site did not complete the sign-in.',
    'Do not try again. Tell the user, or ask for a takeover with browser_ask.',
  );
}
