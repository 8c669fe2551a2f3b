import type { Trial } from "../checks/trial.js";
import type { Learned } from "../model/learned.js";
import { clientName } from "../model/plan.js";
import { after, client } from "../model/verbs.js";
import { conduct, holders, LONG_HOLD_TTLS, RIVAL, type Subject } from "./experiment.js";
import { type Lease, lastRefusal } from "./lease.js";

/** Every permit is held for several TTLs, with no fault, while a rival waits. */
export function holdLong(subject: Subject): Promise<Trial> {
  const { ttlMs, lock } = subject;
  const holdMs = LONG_HOLD_TTLS * ttlMs;
  const rival = client(RIVAL, { start: after(clientName(lock.permits - 1), "read"), holdMs: 1, persistMs: holdMs });
  const until = [after(RIVAL, "call", { plusMs: holdMs + ttlMs / 2 })];
  return conduct(subject, { ttlMs, clients: [...holders(lock.permits, holdMs), rival], experiment: { until } });
}

/** Whether the holder renewed in that trial, which is read as if it did. */
export function renewalIn(long: Trial, lease: Lease, promptMs: number): Pick<Learned, "renews" | "renewsEveryMs"> {
  const [stay] = long.stays;
  if (!stay || lease.leaseMs === null) return { renews: false };
  // What it writes as it enters only completes its grant.
  const from = stay.start + Math.max(promptMs, long.ttlMs / 20);
  const marks = long.leasesOf(stay.client, stay).filter(({ node }, _, all) => node === all[0]?.node);
  const times = marks
    .flatMap(({ renewals }) => renewals)
    .filter((time) => time >= stay.call.began.time && time < stay.end);
  const gaps = times
    .sort((first, second) => first - second)
    .flatMap((time, place) => (time > from ? [time - (times[place - 1] ?? stay.start)] : []))
    .filter((ms) => ms > long.history.roundTripMs)
    .sort((first, second) => first - second);
  const everyMs = gaps[gaps.length >> 1];
  // Where clients time the lease, only a rival can show that a write began it anew.
  const outlasts =
    lastRefusal(long, promptMs, stay.end) - stay.start >
    1.1 * Math.max(lease.leaseMs, lease.freedMs === Infinity && everyMs ? 0 : lease.freedMs);
  const renews = lease.endedBy === "server" ? everyMs !== undefined : outlasts;
  return { renews, ...(renews && everyMs && { renewsEveryMs: Number(everyMs.toPrecision(2)) }) };
}
