import { LONGEST_GIVEN_TTL_MS } from "../model/limits.js";
import { clientName, type Experiment } from "../model/plan.js";
import { LONG_HOLD_TTLS } from "../model/profile.js";
import { after, client } from "../model/verbs.js";
import type { Trial } from "../trial/trial.js";
import { cuttingOff, holders, RIVAL, rivalsStallMs, rivalsWaitMs, stayOf } from "./clients.js";
import { type LockOnEngine, runExperiment } from "./experiment.js";

/** In TTLs: past any lock-delay, and well within a lease. */
const WAIT_TTLS = 0.45;

/** A way to fill the lock so that a fresh client stays out. */
export interface Filling {
  ttlMs: number;
  holders: number;
  isCutOff?: boolean;
  /** How long the fresh client tries. */
  waitMs: number;
}

type Taken = Omit<NonNullable<Experiment["takeAway"]>, "when">;

/** A filled lock, and the trial that showed that it keeps a fresh client out. */
export interface Exclusion extends Filling {
  control: Trial;
  /** Whether a fresh client gets in once this is taken away. */
  admits(taken: Taken): Promise<boolean>;
}

/** From the first entry to the end of the experiment. */
const lengthOf = ({ stays, history }: Trial): number => history.endTime - (stays[0]?.start ?? 0);

function tryFilled(target: LockOnEngine, filling: Filling, roundTripMs: number, taken?: Taken, control?: Trial) {
  const { ttlMs, waitMs } = filling;
  const last = clientName(filling.holders - 1);
  // A holder may enter before its last writes have landed.
  const when = after(last, "enter", { plusMs: roundTripMs });
  // Connecting afresh, it makes again whatever a client makes as it connects.
  const rival = client(RIVAL, {
    late: true,
    start: after(last, "enter", { plusMs: 1.2 * roundTripMs }),
    holdMs: 0,
    persistMs: waitMs,
  });
  const until = [after(RIVAL, "enter"), after(RIVAL, "call", { plusMs: waitMs })];
  const inside = holders(filling.holders, LONG_HOLD_TTLS * ttlMs);
  const plan = {
    ttlMs,
    clients: [...inside, rival],
    faults: filling.isCutOff ? cuttingOff(inside) : [],
    experiment: { until, ...(taken && { takeAway: { when, ...taken } }) },
  };
  // A stall can keep it out by taking its time, and let it in by using up the holder's lease.
  const isSpoilt = (trial: Trial): boolean =>
    stayOf(trial, RIVAL)
      ? lengthOf(trial) > (control ? lengthOf(control) : Infinity)
      : rivalsStallMs(trial) > waitMs / 2;
  return runExperiment(target, plan, isSpoilt);
}

/** Fills every permit, or gives nothing if the lock keeps nobody out. `promptMs` is how long a free lock takes at most. */
export async function findExclusion(
  target: LockOnEngine,
  promptMs: number,
  roundTripMs: number,
): Promise<Exclusion | undefined> {
  const { ttlMs, lock } = target;
  const attempt = async (filling: Filling): Promise<Exclusion | undefined> => {
    const control = await tryFilled(target, filling, roundTripMs);
    const waitedMs = rivalsWaitMs(control);
    const isFull = control.stays.length === filling.holders && control.calls.some(({ client }) => client === RIVAL);
    const admits: Exclusion["admits"] = async (taken) =>
      stayOf(await tryFilled(target, filling, roundTripMs, taken, control), RIVAL) !== undefined;
    if (waitedMs === Infinity) return isFull ? { ...filling, control, admits } : undefined;
    // Its lease is shorter than its TTL.
    return waitedMs > 2 * promptMs ? attempt({ ...filling, waitMs: waitedMs / 2 }) : undefined;
  };
  const usual = { ttlMs, holders: lock.permits, waitMs: Math.max(WAIT_TTLS * ttlMs, promptMs) };
  const found = await attempt(usual);
  if (found) return found;
  // Its lease may be too short to meet, or it may let in more than it says, or let go at once.
  const others = [
    { ...usual, ttlMs: Math.max(ttlMs, Math.min(1000 * ttlMs, LONGEST_GIVEN_TTL_MS)) },
    { ...usual, holders: lock.permits + 1 },
    { ...usual, holders: 2 * lock.permits + 1 },
    { ...usual, isCutOff: true },
  ];
  return (await Promise.all(others.map(attempt))).find(Boolean);
}
