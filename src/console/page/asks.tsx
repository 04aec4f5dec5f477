import { useEffect, useRef, useState } from 'preact/hooks';
import type { ShownAsk } from '../updates.ts';
import { AskCard } from './ask-card.tsx';
import type { Client } from './client.ts';
import { Empty, Section } from './parts.tsx';

const LINGER_MS = 2500;

interface Props {
  client: Client;
  asks: ShownAsk[];
  onView(session: string): void;
}

export function Asks({ client, asks, onView }: Props) {
  const [isPointedAt, setPointedAt] = useState(false);
  const { shown, clearings } = useLingering(asks, isPointedAt);
  const waiting = shown.filter(({ status }) => status === 'pending').length;

  return (
    <Section title="Waiting for you" count={waiting} class="asks">
      <div
        class="stack"
        onPointerEnter={() => setPointedAt(true)}
        onPointerLeave={() => setPointedAt(false)}
      >
        {shown.map((ask) => (
          <AskCard key={keyOf(ask)} {...{ client, ask, clearings, onView }} />
        ))}
        {shown.length === 0 && (
          <Empty title="Nothing needs your answer">
            When an agent wants a new site, or is about to send a password or a payment, it waits
            here for you.
          </Empty>
        )}
      </div>
    </Section>
  );
}

/** New asks go last, and one that has ended keeps its place until the pointer has left the list. */
function useLingering(asks: ShownAsk[], isHeld: boolean) {
  const kept = useRef(new Map<string, ShownAsk>()).current;
  const [clearings, setClearings] = useState(0);

  for (const [key, ask] of kept) {
    if (ask.status === 'pending') kept.set(key, { ...ask, status: 'expired' });
  }
  for (const ask of asks) {
    if (ask.status === 'pending' || kept.has(keyOf(ask))) kept.set(keyOf(ask), ask);
  }
  const shown = [...kept.values()];
  const ended = shown.filter(({ status }) => status !== 'pending').map(keyOf);

  useEffect(() => {
    if (isHeld || ended.length === 0) return undefined;
    const timer = setTimeout(() => {
      for (const key of ended) kept.delete(key);
      setClearings((count) => count + 1);
    }, LINGER_MS);
    return () => clearTimeout(timer);
  }, [isHeld, ended.join()]);
  return { shown, clearings };
}

function keyOf({ broker, ask_id }: ShownAsk): string {
  return `${broker} ${ask_id}`;
}
