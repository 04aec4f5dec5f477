import type { PersonInput } from '../../model/operator.ts';
import { modifiersOf } from './relay-keyboard.ts';

const BUTTONS = ['left', 'middle', 'right'] as const;

interface Relay {
  send(input: PersonInput): void;
  /** Of the page's viewport, which the picture shows at any scale. */
  size: { current: { width: number; height: number } };
  /** Takes the focus at each click, and moves there, since an input method opens beside it. */
  field: HTMLElement;
  signal: AbortSignal;
}

/** Passes on the mouse, the wheel and a finger's scrolling. A tap arrives as a click. */
export function relayPointer(picture: HTMLElement, { send, size, field, signal }: Relay): void {
  const options = { signal, passive: false };
  let held: 'none' | (typeof BUTTONS)[number] = 'none';
  let finger = { x: 0, y: 0 };

  function pointOf({ clientX, clientY }: MouseEvent | Touch): { x: number; y: number } {
    const box = picture.getBoundingClientRect();
    return {
      x: ((clientX - box.left) / box.width) * size.current.width,
      y: ((clientY - box.top) / box.height) * size.current.height,
    };
  }

  function sendMouse(action: 'move' | 'down' | 'up', event: MouseEvent): void {
    const clickCount = action === 'move' ? 0 : Math.min(event.detail || 1, 3);
    const modifiers = modifiersOf(event);
    send({ type: 'mouse', action, ...pointOf(event), button: held, clickCount, modifiers });
  }

  function press(event: MouseEvent): void {
    event.preventDefault();
    Object.assign(field.style, { left: `${event.offsetX}px`, top: `${event.offsetY}px` });
    field.focus({ preventScroll: true });
    held = BUTTONS[event.button] ?? 'none';
    if (held !== 'none') sendMouse('down', event);
  }

  function move(event: MouseEvent): void {
    if (held !== 'none' || event.target === picture) sendMouse('move', event);
  }

  function release(event: MouseEvent): void {
    if (held !== 'none') sendMouse('up', event);
    held = 'none';
  }

  function scroll(event: WheelEvent): void {
    event.preventDefault();
    send({ type: 'wheel', ...pointOf(event), deltaX: event.deltaX, deltaY: event.deltaY });
  }

  function touch(event: TouchEvent): void {
    // Two fingers zoom the console itself.
    if (event.touches.length !== 1) return;
    const before = finger;
    finger = pointOf(event.touches[0]!);
    if (event.type !== 'touchmove') return;
    event.preventDefault();
    send({ type: 'wheel', ...finger, deltaX: before.x - finger.x, deltaY: before.y - finger.y });
  }

  picture.addEventListener('mousedown', press, options);
  picture.addEventListener('wheel', scroll, options);
  picture.addEventListener('touchstart', touch, options);
  picture.addEventListener('touchmove', touch, options);
  picture.addEventListener('contextmenu', (event) => event.preventDefault(), options);
  // A drag goes on outside the picture.
  addEventListener('mousemove', move, options);
  addEventListener('mouseup', release, options);
}
