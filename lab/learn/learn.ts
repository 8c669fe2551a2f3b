import { NOTHING_LEARNED } from "../model/learned.js";
import { MAX_TTL_MS } from "../model/limits.js";
import { range } from "../model/numbers.js";
import { clientName } from "../model/plan.js";
import { MIN_TTL_MS } from "../model/schemas/plan.js";
import { after, client } from "../model/verbs.js";
import { stalledMs } from "../trial/stalls.js";
import type { Trial } from "../trial/trial.js";
import { findExclusion } from "./exclusion.js";
import { type ExperimentPlan, type LockOnEngine, runExperiment, trialOf } from "./experiment.js";
import { type KnownSoFar, type MeasuredLease, measureLease, statedLeaseMs, tidied } from "./lease.js";
import { findParts } from "./parts.js";
import { withReleases } from "./release.js";
import { capIn, holdLong, renewalAtOtherTtl, renewalIn } from "./renewal.js";

const TURN_TTLS = 4;

/** The first experiment: one client more than there are permits, each after the one before has released. */
export function takingTurns(permits: number, ttlMs: number, isSimulated: boolean): ExperimentPlan {
  const rest = { plusMs: Math.min(ttlMs / 10, 100) };
  const clients = range(permits + 1).map((index) =>
    client(clientName(index), { holdMs: 1, ...(index > 0 && { start: after(clientName(index - 1), "return", rest) }) }),
  );
  const last = clientName(permits);
  const until = [after(last, "call", { plusMs: TURN_TTLS * ttlMs })];
  // On real servers the lab waits only for a release that is still on its way.
  if (!isSimulated) until.push(after(last, "return", { plusMs: ttlMs / 5 }));
  return { ttlMs, clients, experiment: { until } };
}

/**
 * Learns which writes keep others out, how long the lease is, and whether it is renewed. `learned.ttlMs` is the lock's
 * own lease if it ignores the TTL that it is given, and `long` is the calm hold that was run.
 */
export async function learn(target: LockOnEngine, turns: Trial) {
  const { roundTripMs } = turns.history;
  const { start = 0, call } = turns.stays[0] ?? {};
  const acquireMs = Math.ceil(start - (call?.began.time ?? 0));
  const promptMs = 2 * acquireMs + roundTripMs + stalledMs(turns, { start, end: turns.history.endTime });
  // It takes longest, so it runs beside the rest.
  const holding = holdLong(target, target.lock.permits);
  holding.catch(() => {});

  const exclusion = await findExclusion(target, promptMs, roundTripMs);
  const base = { ...NOTHING_LEARNED, ttlMs: target.ttlMs, acquireMs, excludes: exclusion !== undefined };
  if (!exclusion) return { learned: base, isTtlFixed: false, long: await holding };
  const keys = { ...base, ...(await findParts(target, turns, exclusion)) };
  const parts = withReleases(keys.parts, trialOf(turns.history, target, keys), promptMs);
  const known = { learned: { ...keys, parts }, ...exclusion, isAtTtl: exclusion.ttlMs === target.ttlMs, promptMs };

  const lease = await measureLease(target, known, statedLeaseMs(trialOf(turns.history, target, known.learned)));
  const isTtlFixed = !target.keepsTtl && (await isFixed(target, known, lease));
  const ttlMs = isTtlFixed ? Math.max(MIN_TTL_MS, lease.leaseMs ?? 0) : target.ttlMs;
  const isAsHeld = ttlMs === target.ttlMs && known.holders === target.lock.permits;
  const long = await (isAsHeld ? holding : holdLong({ ...target, ttlMs }, known.holders));
  const timed = { ...known.learned, ttlMs, leaseMs: lease.leaseMs, endedBy: lease.endedBy };
  const renewing = trialOf(long.history, target, { ...timed, renews: true });
  const renewal = renewalIn(renewing, lease, promptMs);
  const capMs = renewal.renewsEveryMs && capIn(renewing, renewal.renewsEveryMs);
  const elsewhere = renewal.renews || isTtlFixed ? undefined : await renewalAtOtherTtl(target, timed, known);
  return { learned: { ...timed, ...renewal, ...elsewhere }, isTtlFixed, long, capMs };
}

/** Whether it takes the same lease at a second TTL. */
async function isFixed(target: LockOnEngine, known: KnownSoFar, { leaseMs, endedBy }: MeasuredLease): Promise<boolean> {
  if (leaseMs === null || leaseMs > MAX_TTL_MS) return false;
  // A whole second more, so that a lock that rounds to seconds gives itself away too.
  const ttlMs = 2 * target.ttlMs + 1000;
  const stated = async (): Promise<number | null> => {
    const plan = { ttlMs, clients: [client("A", { holdMs: 1 })], experiment: { until: [after("A", "exit")] } };
    const trial = trialOf((await runExperiment(target, plan)).history, target, known.learned);
    const ms = statedLeaseMs(trial);
    return ms === undefined || ms === Infinity ? null : tidied(ms, trial);
  };
  const otherMs =
    endedBy === "server" ? await stated() : (await measureLease({ ...target, ttlMs }, known, undefined)).leaseMs;
  return otherMs !== null && Math.abs(otherMs - leaseMs) < Math.min(leaseMs / 4, (ttlMs - target.ttlMs) / 2);
}
