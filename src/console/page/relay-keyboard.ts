import type { PersonInput } from '../../model/operator.ts';

/** The key code of every key that an input method has taken. */
const IME_KEY_CODE = 229;

interface Relay {
  send(input: PersonInput): void;
  onLeave(): void;
  signal: AbortSignal;
}

export function modifiersOf(event: KeyboardEvent | MouseEvent): number {
  return +event.altKey + 2 * +event.ctrlKey + 4 * +event.metaKey + 8 * +event.shiftKey;
}

/** Passes on all that is typed, pasted or composed in `field`, which stays empty. */
export function relayKeyboard(field: HTMLTextAreaElement, { send, onLeave, signal }: Relay): void {
  const held = new Map<string, KeyboardEvent>();
  let lastKey = '';

  function on<Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ): void {
    field.addEventListener(type, listener, { signal });
  }

  function sendKey(action: 'down' | 'up', event: KeyboardEvent): void {
    const { key, code, keyCode } = event;
    send({ type: 'key', action, key, code, keyCode, modifiers: modifiersOf(event) });
  }

  on('keydown', (event) => {
    if (arrivesAsText(event)) return;
    event.preventDefault();
    if (event.key === 'Escape' && lastKey === 'Escape') return onLeave();
    lastKey = event.key;
    held.set(event.code, event);
    sendKey('down', event);
  });
  on('keyup', (event) => held.delete(event.code) && sendKey('up', event));
  on('blur', () => {
    // The page would otherwise take these keys for held for ever.
    held.forEach((event) => sendKey('up', event));
    held.clear();
    lastKey = '';
  });

  on('paste', (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData('text/plain');
    if (text) send({ type: 'text', text });
  });
  on('compositionupdate', ({ data }) => send({ type: 'composition', text: data }));
  on('compositionend', ({ data }) => {
    send({ type: data ? 'text' : 'composition', text: data });
    field.value = '';
  });
  // A phone's keyboard and an emoji picker edit the field with no key that could be passed on.
  on('beforeinput', (event) => {
    if (event.isComposing || event.inputType.includes('Composition')) return;
    event.preventDefault();
    if (event.data) send({ type: 'text', text: event.data });
    if (event.inputType !== 'deleteContentBackward') return;
    for (const action of ['down', 'up'] as const) {
      send({ type: 'key', action, key: 'Backspace', code: 'Backspace', keyCode: 8, modifiers: 0 });
    }
  });
}

/** Whether this browser must handle the key itself, and will then report text. */
function arrivesAsText(event: KeyboardEvent): boolean {
  const { key, keyCode, altKey, ctrlKey, metaKey, shiftKey } = event;
  const isPaste = (ctrlKey || metaKey) && keyCode === 86;
  const isThirdLevel =
    event.getModifierState('AltGraph') || (altKey && navigator.platform.startsWith('Mac'));
  return (
    event.isComposing ||
    keyCode === IME_KEY_CODE ||
    key === 'Dead' ||
    isPaste ||
    (shiftKey && key === 'Insert') ||
    (isThirdLevel && key.length === 1)
  );
}
