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
  from.once('end', () => to.setTimeout(lingerMs, () => to.destroy()));
  from.once('close', (broken) => (broken || !from.readableEnded ? to.destroy() : to.destroySoon()));
}
