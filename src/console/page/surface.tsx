import { useLayoutEffect, useRef } from 'preact/hooks';
import type { LiveFrame, PersonInput } from '../../model/operator.ts';
import { relayKeyboard } from './relay-keyboard.ts';
import { relayPointer } from './relay-pointer.ts';

interface Props {
  frame: LiveFrame;
  /** Absent while only watching. */
  send?: (input: PersonInput) => void;
  /** Gives the focus to something outside the page. */
  onLeave(): void;
}

/** The live page. Keys go to an unseen text field, since only such a field gets pastes and IME. */
export function Surface({ frame, send, onLeave }: Props) {
  const picture = useRef<HTMLImageElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const size = useRef(frame);
  size.current = frame;

  useLayoutEffect(() => {
    if (!send) return undefined;
    const ended = new AbortController();
    const { signal } = ended;
    relayKeyboard(field.current!, { send, onLeave, signal });
    relayPointer(picture.current!, { send, size, field: field.current!, signal });
    field.current!.focus({ preventScroll: true });
    return () => ended.abort();
  }, [send === undefined]);

  return (
    <div class="surface">
      <img
        ref={picture}
        src={`data:${frame.image.mimeType};base64,${frame.image.data}`}
        alt="The live page"
        draggable={false}
      />
      {send && (
        <textarea
          ref={field}
          aria-label="Keyboard input for the page"
          aria-describedby="takeover-help"
          autocomplete="off"
          autocapitalize="off"
          autocorrect="off"
          spellcheck={false}
        />
      )}
    </div>
  );
}
