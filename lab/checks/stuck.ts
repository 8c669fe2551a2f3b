import { isAliveAt, isBoundToConnection, isLease, type Mark } from "../model/marks.js";
import { capitalised, duration, fromBytes, leaseWords } from "../model/words.js";
import { bugUnlessExcused, type Check } from "./detection.js";
import { faultClause } from "./fault-words.js";

/** With every fault healed and every client done, two fresh clients, 3 TTLs apart, failed to get the lock. */
export const stuck: Check = (trial) => {
  const [first, second] = trial.calls.filter(({ began }) => began.probe);
  if (!first || !second) return [];
  const since = first.began.time;
  const theirs = trial.marks.filter(({ writer }) => writer !== first.client && writer !== second.client);
  // A request that was held up can still take the lock, for one lease.
  const wasTaken = theirs.some((mark) => isLease(mark) && (mark.writes[0] ?? 0) >= since && mark.end !== undefined);
  if (wasTaken || trial.stays.some(({ start }) => start >= since)) return [];

  const left = theirs.filter((mark) => isAliveAt(mark, second.began.time) && !mark.counter);
  const blocker = left.findLast(isLease) ?? left.at(-1);
  const [cause, reason] = diagnose(blocker, since, trial.ttlMs);
  const summary = (): string => {
    const fault = trial.excuseAt(second.end, "stuck") ?? (blocker && trial.faultsOn(blocker.writer).at(-1));
    const clauses = [...(fault ? [faultClause(fault, trial.lock.nodes)] : []), reason];
    return capitalised(
      `${clauses.join(", ")}, and fresh clients could not get the lock for ${duration(second.end - since)}.`,
    );
  };
  return [
    {
      ...bugUnlessExcused(trial, "stuck", cause, second.end),
      explain: () => ({
        summary: summary(),
        promise: "Once its holder is gone, the lock comes free within its TTL.",
        climax: { client: second.client, text: "is a fresh client too, and still cannot get the lock" },
        asides: blocker && !trial.stays.some(({ client }) => client === blocker.writer) ? [writing(blocker)] : [],
        clients: [...(blocker ? [blocker.writer] : []), first.client],
        since: blocker?.writes[0] ?? 0,
      }),
    },
  ];
};

function diagnose(blocker: Mark | undefined, since: number, ttlMs: number): [cause: string, reason: string] {
  if (!blocker) return ["refused", "no client's lease was left on the servers"];
  const key = `${blocker.writer}'s key ${fromBytes(blocker.key)}`;
  if (!blocker.lease) return ["no-expiry", `${key} was left with no expiry`];
  if (isBoundToConnection(blocker))
    return ["open-connection", `${blocker.writer}'s open connection kept ${fromBytes(blocker.key)}`];
  if ((blocker.renewals.at(-1) ?? 0) > since) return ["leaked-renewal", `${key} went on being renewed`];
  if (blocker.tampering.some(({ time }) => time > since)) return ["renewed-by-waiters", `each waiter renewed ${key}`];
  return [
    "long-lease",
    blocker.lease.ms > 2 * ttlMs ? `${key} had a lease of ${duration(blocker.lease.ms)}` : `${key} outlived its TTL`,
  ];
}

function writing({ writes, writer, key, lease }: Mark): { time: number; client: string; text: string } {
  const expiry = lease ? leaseWords(lease.ms) : "no expiry";
  return { time: writes[0] ?? 0, client: writer, text: `writes ${fromBytes(key)} (${expiry})` };
}
