const DAY = 24 * 60 * 60 * 1000;

/** Milestones came every four weeks until this one, and every two weeks from it on. */
const TURN = { milestone: 153, released: Date.UTC(2026, 8, 8) };
const DAYS_BEFORE_TURN = 28;
/** Two weeks, and one day for the breaks that the schedule takes each year. */
const DAYS_AFTER_TURN = 15;

/** Extended Stable, the slowest channel, patches a milestone for eight weeks. The rest is slack. */
const TRUSTED_DAYS = 90;

/** About how many days ago the milestone of this version was released. */
export function ageInDays(version: string, now = Date.now()): number {
  const steps = Number.parseInt(version, 10) - TURN.milestone;
  const released = TURN.released + steps * (steps < 0 ? DAYS_BEFORE_TURN : DAYS_AFTER_TURN) * DAY;
  return Math.round((now - released) / DAY);
}

export function isTooOld(version: string, now = Date.now()): boolean {
  return ageInDays(version, now) > TRUSTED_DAYS;
}
