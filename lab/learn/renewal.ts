import { type Learned, learnedAt } from "../model/learned.js";
import { TRUSTED_SHARE } from "../model/marks.js";
import { clientName } from "../model/plan.js";
import { LONG_HOLD_TTLS } from "../model/profile.js";
import { after, client } from "../model/verbs.js";
import { isOn } from "../trial/commands.js";
import type { Trial } from "../trial/trial.js";
import { holders, RIVAL, stayOf } from "./clients.js";
import { LONG_TTL_MS, type LockOnEngine, NotLearned, runExperiment, trialOf } from "./experiment.js";
import { type KnownSoFar, lastRefusal, type MeasuredLease } from "./lease.js";

/** Every permit is held for several TTLs, with no fault, while a rival waits. */
export function holdLong(target: LockOnEngine, count: number): Promise<Trial> {
  const { ttlMs } = target;
  const holdMs = LONG_HOLD_TTLS * ttlMs;
  const rival = client(RIVAL, { start: after(clientName(count - 1), "read"), holdMs: 1, persistMs: holdMs });
  const until = [after(RIVAL, "call", { plusMs: holdMs + ttlMs / 2 })];
  return runExperiment(target, { ttlMs, clients: [...holders(count, holdMs), rival], experiment: { until } });
}

/** Whether the holder renewed in that trial, which is read as if it did. */
export function renewalIn(
  long: Trial,
  lease: MeasuredLease,
  promptMs: number,
): Pick<Learned, "renews" | "renewsEveryMs"> {
  const [stay] = long.stays;
  if (!stay || lease.leaseMs === null) return { renews: false };
  // What it writes as it enters only completes its grant.
  const from = stay.start + Math.max(promptMs, long.ttlMs / 20);
  const marks = long.lockMarksOf(stay.client, stay).filter(({ node }, _, all) => node === all[0]?.node);
  const times = marks
    .flatMap(({ renewals }) => renewals)
    .filter((time) => time >= stay.call.began.time && time < stay.end);
  const gaps = times
    .sort((first, second) => first - second)
    .flatMap((time, place) => (time > from ? [time - (times[place - 1] ?? stay.start)] : []))
    .filter((ms) => ms > long.history.roundTripMs)
    .sort((first, second) => first - second);
  const everyMs = gaps[gaps.length >> 1];
  if (everyMs === undefined) {
    // Its renewals may be where the lab does not look. Then only a rival that is refused past one lease shows them.
    const keptOutMs = lastRefusal(long, promptMs, stay.end) - stay.start;
    return { renews: lease.endedBy === "clients" && keptOutMs > 1.1 * Math.max(lease.leaseMs, lease.freedMs) };
  }
  // Where clients time the lease, a write that let the rival in as the first lease ended was no renewal.
  const entryAt = stayOf(long, RIVAL)?.start ?? Infinity;
  const lastWrite = times.findLast((time) => time < entryAt) ?? stay.start;
  const isIdle =
    lease.endedBy === "clients" && entryAt < stay.end && entryAt - lastWrite < TRUSTED_SHARE * lease.leaseMs;
  return isIdle ? { renews: false } : { renews: true, renewsEveryMs: Number(everyMs.toPrecision(2)) };
}

/**
 * A hard-coded interval or deadline can keep a lock from renewing at one TTL, and not at another. It is still a lock that
 * renews. Real servers have the time only for a shorter TTL.
 */
export async function renewalAtOtherTtl(
  target: LockOnEngine,
  learned: Learned,
  { holders: count, promptMs }: KnownSoFar,
) {
  const { ttlMs, isSimulated } = target;
  const isLong = ttlMs >= LONG_TTL_MS;
  if (learned.leaseMs === null || !(isLong || isSimulated)) return undefined;
  const otherMs = isLong ? ttlMs / 10 : LONG_TTL_MS;
  const scaled = { ...(learnedAt([learned], otherMs) ?? learned), renews: true };
  // A lock that does not work there is for a search at that TTL to tell of.
  const long = await holdLong({ ...target, ttlMs: otherMs }, count).catch((error) => {
    if (!(error instanceof NotLearned) || error.problem.kind === "harness") throw error;
  });
  const renewal = long && renewalIn(trialOf(long.history, target, scaled), { ...scaled, freedMs: Infinity }, promptMs);
  if (!renewal?.renewsEveryMs) return undefined;
  return { renews: true, renewsEveryMs: renewal.renewsEveryMs * Math.max(1, ttlMs / otherMs) };
}

/** How long a holder that had been renewing worked until it was stopped, or until its lock fell silent. */
export function capIn(long: Trial, everyMs: number): number | undefined {
  const [stay] = long.stays;
  if (!stay?.exit) return undefined;
  const marks = long.lockMarksOf(stay.client, stay);
  const sent = long
    .commandsOf(stay.client, stay)
    .filter((command) => isOn(command, [stay.call.key, ...marks.map(({ key }) => key)]));
  const renewedAt = Math.max(...marks.flatMap(({ renewals }) => renewals.filter((time) => time <= stay.end)));
  if ((sent.at(-1)?.time ?? 0) > renewedAt + everyMs / 2) return undefined;
  if (stay.end - renewedAt > 1.5 * everyMs) return renewedAt - stay.start;
  return stay.exit.how === "done" ? undefined : stay.end - stay.start;
}
