import { useLayoutEffect, useRef } from 'preact/hooks';
import type { PersonInput } from '../../model/operator.ts';
import { Foreign } from './parts.tsx';

interface Props {
  text: string;
  /** Absent while only watching. */
  answer?: (input: PersonInput) => void;
}

/** An alert, confirm or prompt of the live page, which its picture does not show. */
export function PageDialog({ text, answer }: Props) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), [answer === undefined]);

  function accept(event: Event): void {
    event.preventDefault();
    answer?.({ type: 'dialog', accept: true, text: field.current?.value || undefined });
  }

  return (
    <form class="card page-dialog" aria-label="The page says" onSubmit={accept}>
      <p class="quiet">The page says</p>
      <p class="subject">
        <Foreign text={text} />
      </p>
      {answer && (
        <>
          <label>
            Your answer, if it asks for one
            <input ref={field} autocomplete="off" spellcheck={false} />
          </label>
          <div class="buttons">
            <button type="button" onClick={() => answer({ type: 'dialog', accept: false })}>
              Cancel
            </button>
            <button class="primary">OK</button>
          </div>
        </>
      )}
    </form>
  );
}
