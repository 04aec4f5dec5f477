import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { LiveFrame, PersonInput } from '../../model/operator.ts';
import type { ShownSession } from '../updates.ts';
import type { Client } from './client.ts';
import { InputQueue } from './input-queue.ts';
import { PageDialog } from './page-dialog.tsx';
import { Foreign, Problem, useAttempt } from './parts.tsx';
import { SessionState } from './sessions.tsx';
import { Surface } from './surface.tsx';

interface Props {
  client: Client;
  session: ShownSession;
  /** How many asks this view covers. */
  waiting: number;
  onClose(): void;
}

export function LiveView({ client, session: info, waiting, onClose }: Props) {
  const { broker, session, taken_over: isMine } = info;
  const dialog = useRef<HTMLDialogElement>(null);
  const mainButton = useRef<HTMLButtonElement>(null);
  const [frame, setFrame] = useState<LiveFrame>();
  const [inputProblem, setInputProblem] = useState<string>();
  const { attempt, problem } = useAttempt();

  useLayoutEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    const path = `brokers/${broker}/frames?${new URLSearchParams({ session })}`;
    return client.follow<LiveFrame>(path, setFrame, () => setFrame(undefined));
  }, []);

  const tell = (inputs: PersonInput[]) => client.tell(broker, 'input', { session, inputs });
  const queue = useMemo(() => new InputQueue(tell, setInputProblem), []);
  const send = (input: PersonInput) => queue.add(input);

  async function changeHands(): Promise<void> {
    await queue.sent();
    setInputProblem(undefined);
    await client.tell(broker, isMine ? 'resume' : 'takeOver', { session });
  }

  return (
    <dialog ref={dialog} class={isMine ? 'mine' : ''} aria-label="Live view" onClose={onClose}>
      <header>
        <h2>
          <Foreign text={session} />
        </h2>
        <SessionState session={info} />
        <div class="buttons">
          <button onClick={() => dialog.current?.close()}>
            {waiting > 0 ? `Close (${waiting} waiting)` : 'Close'}
          </button>
          <button ref={mainButton} class="primary" onClick={() => attempt(changeHands)}>
            {isMine ? 'Hand back' : 'Take over'}
          </button>
        </div>
      </header>
      <div class="location">
        {isMine &&
          (['back', 'reload'] as const).map((way) => (
            <button key={way} class="small" onClick={() => send({ type: 'history', way })}>
              {way === 'back' ? 'Back' : 'Reload'}
            </button>
          ))}
        <Address url={frame?.url ?? info.url ?? 'No page yet'} />
      </div>
      <div class="screen">
        {frame ? (
          <Surface
            frame={frame}
            send={isMine && frame.dialog === undefined ? send : undefined}
            onLeave={() => mainButton.current?.focus()}
          />
        ) : (
          <p class="quiet">Waiting for a picture of the page.</p>
        )}
        {frame?.dialog !== undefined && (
          <PageDialog
            key={frame.dialog}
            text={frame.dialog}
            // Not through the queue, where the click that opened the dialog may still be waiting.
            answer={isMine ? (input) => attempt(() => tell([input])) : undefined}
          />
        )}
      </div>
      <footer>
        <Problem text={problem ?? inputProblem} />
        {isMine ? (
          <p id="takeover-help">
            <strong>You have the browser.</strong> The agent can neither act nor look until you hand
            it back. Press <kbd>Esc</kbd> twice to take the keyboard out of the page.
          </p>
        ) : (
          <p class="quiet">You are only watching. Take over to use the mouse and keyboard.</p>
        )}
      </footer>
    </dialog>
  );
}

/** The origin is never cut short: its end says who gets the password that is typed here. */
function Address({ url }: { url: string }) {
  const [, origin = '', rest = ''] = /^(\w+:\/\/[^/?#]*)?(.*)$/s.exec(url)!;
  return (
    <p class="address">
      <strong>
        <Foreign text={origin} />
      </strong>
      <span class="clipped">
        <Foreign text={rest} />
      </span>
    </p>
  );
}
