import { useId, useRef, useState } from 'preact/hooks';
import type { Scope } from '../../model/ask.ts';
import { outcomeOf } from '../wording.ts';
import type { AskProps } from './ask-card.tsx';
import { Foreign, Problem, useAttempt } from './parts.tsx';
import { SteadyButton } from './steady-button.tsx';

const SCOPE_LABELS: Record<Scope, string> = {
  once: 'Once',
  session: 'This session',
  always: 'Always',
};
const SCOPES = Object.keys(SCOPE_LABELS) as Scope[];

export function AnswerForm({ client, ask, clearings, onView }: AskProps) {
  const { broker, ask_id: id, scopes, session } = ask;
  const form = useRef<HTMLFormElement>(null);
  const group = useId();
  const [scope, setScope] = useState(scopes[0]);
  const [code, setCode] = useState('');
  const { attempt, problem } = useAttempt();
  const isPending = ask.status === 'pending';

  function answer(given: { allow: boolean; scope?: Scope; code?: string }): void {
    // The buttons are about to go, and the keyboard's place must not go with them.
    form.current?.closest('article')?.focus({ preventScroll: true });
    void attempt(() => client.tell(broker, 'answer', { id, ...given }));
  }

  function approve(): void {
    if (!form.current?.reportValidity()) return;
    answer({ allow: true, scope, code: code.trim() || undefined });
  }

  /** Such an ask is answered by handing the page back. */
  function takeOver(): void {
    void attempt(() => client.tell(broker, 'takeOver', { session }).then(() => onView(session)));
  }

  return (
    <footer>
      <form ref={form} inert={!isPending}>
        {scopes.length > 1 && (
          <div class="choice" role="radiogroup" aria-label="Approve for how long">
            {SCOPES.filter((each) => scopes.includes(each)).map((each) => (
              <label key={each}>
                <input
                  type="radio"
                  name={group}
                  checked={each === scope}
                  onChange={() => setScope(each)}
                />
                {SCOPE_LABELS[each]}
              </label>
            ))}
          </div>
        )}
        {ask.needs_code && (
          <label class="code">
            Code from the site
            <input
              required
              autocomplete="one-time-code"
              spellcheck={false}
              value={code}
              onInput={(event) => setCode(event.currentTarget.value)}
            />
          </label>
        )}
        <div class="buttons">
          <button type="button" onClick={() => answer({ allow: false })}>
            Deny
          </button>
          <SteadyButton
            class="primary"
            meaning={JSON.stringify([ask, clearings])}
            onPress={ask.kind === 'takeover' ? takeOver : approve}
          >
            {ask.kind === 'takeover' ? 'Take over' : 'Approve'}
          </SteadyButton>
        </div>
      </form>
      <p class="outcome" role="status">
        {!isPending && <Foreign text={outcomeOf(ask)} />}
      </p>
      <Problem text={problem} />
    </footer>
  );
}
