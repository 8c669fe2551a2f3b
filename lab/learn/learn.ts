import { type Learned, NOTHING_LEARNED } from "../model/learned.js";
import { MAX_TTL_MS } from "../model/limits.js";
import { range } from "../model/numbers.js";
import { clientName } from "../model/plan.js";
import { MIN_TTL_MS } from "../model/schemas/plan.js";
import { after, client } from "../model/verbs.js";
import { stalledMs } from "../trial/stalls.js";
import type { Trial } from "../trial/trial.js";
import { findExclusion } from "./exclusion.js";
import { conduct, type Setting, type Subject, trialOf } from "./experiment.js";
import { type Known, type Lease, measureLease, statedLeaseMs, tidied } from "./lease.js";
import { findParts } from "./parts.js";
import { withReleases } from "./release.js";
import { capIn, holdLong, renewalAtOtherTtls, renewalIn } from "./renewal.js";

const TURN_TTLS = 4;

/** What the experiments showed, with the long calm hold that they ran. */
export interface Lesson {
  /** Its `ttlMs` is the lock's own lease, if it ignores the TTL that it is given. */
  learned: Learned;
  isTtlFixed: boolean;
  long: Trial;
  /** After how much work it stops renewing, if it does within that hold. */
  capMs?: number | undefined;
}

/** The first experiment: one client more than there are permits, each after the one before has released. */
export function takingTurns(permits: number, ttlMs: number): Setting {
  const rest = { plusMs: Math.min(ttlMs / 10, 100) };
  const clients = range(permits + 1).map((index) =>
    client(clientName(index), { holdMs: 1, ...(index > 0 && { start: after(clientName(index - 1), "return", rest) }) }),
  );
  return { ttlMs, clients, experiment: { until: [after(clientName(permits), "call", { plusMs: TURN_TTLS * ttlMs })] } };
}

/** Learns which writes keep others out, how long the lease is, and whether it is renewed. */
export async function learn(subject: Subject, turns: Trial): Promise<Lesson> {
  const { roundTripMs } = turns.history;
  const { start = 0, call } = turns.stays[0] ?? {};
  const acquireMs = Math.ceil(start - (call?.began.time ?? 0));
  const promptMs = 2 * acquireMs + roundTripMs + stalledMs(turns, { start, end: turns.history.endTime });
  // It takes longest, so it runs beside the rest.
  const holding = holdLong(subject, subject.lock.permits);
  holding.catch(() => {});

  const exclusion = await findExclusion(subject, promptMs, roundTripMs);
  const base = { ...NOTHING_LEARNED, ttlMs: subject.ttlMs, acquireMs, excludes: exclusion !== undefined };
  if (!exclusion) return { learned: base, isTtlFixed: false, long: await holding };
  const keys = { ...base, ...(await findParts(subject, turns, exclusion)) };
  const parts = withReleases(keys.parts, trialOf(turns.history, subject, keys), promptMs);
  const known = { learned: { ...keys, parts }, ...exclusion, isAtTtl: exclusion.ttlMs === subject.ttlMs, promptMs };

  const lease = await measureLease(subject, known, statedLeaseMs(trialOf(turns.history, subject, known.learned)));
  const isTtlFixed = !subject.keepsTtl && (await isFixed(subject, known, lease));
  const ttlMs = isTtlFixed ? Math.max(MIN_TTL_MS, lease.leaseMs ?? 0) : subject.ttlMs;
  const isAsHeld = ttlMs === subject.ttlMs && known.holders === subject.lock.permits;
  const long = await (isAsHeld ? holding : holdLong({ ...subject, ttlMs }, known.holders));
  const timed = { ...known.learned, ttlMs, leaseMs: lease.leaseMs, endedBy: lease.endedBy };
  const renewing = trialOf(long.history, subject, { ...timed, renews: true });
  const renewal = renewalIn(renewing, lease, promptMs);
  const capMs = renewal.renewsEveryMs && capIn(renewing, renewal.renewsEveryMs);
  const elsewhere = renewal.renews || isTtlFixed ? undefined : await renewalAtOtherTtls(subject, timed, known);
  return { learned: { ...timed, ...renewal, ...elsewhere }, isTtlFixed, long, capMs };
}

/** Whether it takes the same lease at a second TTL. */
async function isFixed(subject: Subject, known: Known, { leaseMs, endedBy }: Lease): Promise<boolean> {
  if (leaseMs === null || leaseMs > MAX_TTL_MS) return false;
  // A whole second more, so that a lock that rounds to seconds gives itself away too.
  const ttlMs = 2 * subject.ttlMs + 1000;
  const stated = async (): Promise<number | null> => {
    const setting = { ttlMs, clients: [client("A", { holdMs: 1 })], experiment: { until: [after("A", "exit")] } };
    const trial = trialOf((await conduct(subject, setting)).history, subject, known.learned);
    const ms = statedLeaseMs(trial);
    return ms === undefined || ms === Infinity ? null : tidied(ms, trial);
  };
  const otherMs =
    endedBy === "server" ? await stated() : (await measureLease({ ...subject, ttlMs }, known, undefined)).leaseMs;
  return otherMs !== null && Math.abs(otherMs - leaseMs) < Math.min(leaseMs / 4, (ttlMs - subject.ttlMs) / 2);
}
