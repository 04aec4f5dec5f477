import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Longer than a person takes to notice a change and stop a click. */
const SETTLE_MS = 900;

interface Props {
  /** What a press would agree to. */
  meaning: string;
  onPress(): void;
  label?: string;
  class?: string;
  children: ComponentChildren;
}

/**
 * A button that grants something. It takes no press just after it has appeared, moved or changed
 * its meaning, since that press was aimed at whatever was there before.
 */
export function SteadyButton({ meaning, onPress, label, children, ...rest }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const seen = useRef({ place: '', timer: 0, steady: false, pressedEarly: false }).current;
  const [steady, setSteady] = useState(false);

  function look(): void {
    const { left, top } = button.current!.getBoundingClientRect();
    const place = [left + scrollX, top + scrollY].map(Math.round).join();
    if (place === seen.place) return;
    seen.place = place;
    unsettle();
  }

  function unsettle(): void {
    clearTimeout(seen.timer);
    setSteady((seen.steady = false));
    seen.timer = window.setTimeout(() => setSteady((seen.steady = true)), SETTLE_MS);
  }

  useLayoutEffect(unsettle, [meaning]);
  useLayoutEffect(look);
  useEffect(() => {
    const observer = new ResizeObserver(() => button.current && look());
    for (const section of document.querySelectorAll('section')) observer.observe(section);
    return () => {
      observer.disconnect();
      clearTimeout(seen.timer);
    };
  }, []);

  function press(event: MouseEvent): void {
    event.preventDefault();
    look();
    const byPointer = event.detail > 0;
    if (seen.steady && !(byPointer && seen.pressedEarly)) onPress();
  }

  return (
    <button
      ref={button}
      class={rest.class}
      aria-label={label}
      aria-disabled={!steady}
      onPointerDown={() => (seen.pressedEarly = !seen.steady)}
      onClick={press}
    >
      {children}
    </button>
  );
}
