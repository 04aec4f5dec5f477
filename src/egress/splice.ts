import type { Socket } from 'node:net';

// Once one side has finished, the other may stay silent this long.
const lingerMs = 30_000;

/** Joins two sockets, with back-pressure and half-close, until both end or either breaks. */
export function splice(one: Socket, other: Socket): void {
  pour(one, other);
  pour(other, one);
}

function pour(from: Socket, to: Socket): void {
  if (from.destroyed) to.destroy();
  from.pipe(to);
  const linger = () => to.setTimeout(lingerMs, () => to.destroy());
  if (from.readableEnded) linger();
  else from.once('end', linger);
  from.once('close', (broken) => (broken || !from.readableEnded ? to.destroy() : to.destroySoon()));
}
