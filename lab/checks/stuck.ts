import { SPECIAL_CURES } from "../explain/cures.js";
import { momentOf, type StoryMoment } from "../explain/explanation.js";
import { commandWords, deedWords, exchangeWords, faultClause } from "../explain/fault-words.js";
import { lastRequestOf, leaver, type Suspect, sender, suspect } from "../explain/suspects.js";
import type { CommandEvent } from "../model/history.js";
import type { KeyState } from "../model/keys.js";
import { isBoundToConnection, isLock, isOnServerAt, type Mark } from "../model/marks.js";
import { capitalised, duration, fromBytes, leaseWords } from "../model/words.js";
import { setsLease } from "../trial/commands.js";
import type { Trial } from "../trial/trial.js";
import { bugUnlessExcused, excuseAt } from "./blame.js";
import type { Check } from "./detection.js";
import { quoted } from "./kept-out.js";

/** With every fault healed and every client done, two fresh clients, 3 TTLs apart, failed to get the lock. */
export const stuck: Check = (trial, holds) => {
  const [first, second] = trial.calls.filter(({ began }) => began.probe);
  if (!first || !second) return [];
  const since = first.began.time;
  const theirs = trial.marks.filter(({ writer }) => writer !== first.client && writer !== second.client);
  // A request that was held up can still take the lock, for one lease.
  const mayBeLease = (mark: Mark): boolean => trial.mayBeLock(mark) && mark.lease !== undefined;
  const wasTaken = theirs.some((mark) => mayBeLease(mark) && (mark.writes[0] ?? 0) >= since && mark.end !== undefined);
  if (wasTaken || trial.stays.some(({ start }) => start >= since)) return [];

  const left = theirs.filter(
    (mark) => isOnServerAt(mark, second.began.time) && (mark.part?.lock ?? first.key) === first.key,
  );
  // The oldest, since the others may only be waiting behind it.
  const blocker =
    left.find((mark) => isLock(mark) && trial.partOf(mark)?.release !== "none") ??
    (trial.history.learned ? undefined : left.at(-1));
  const [cause, reason, fix] = diagnose(blocker, since, trial);
  const summary = (): string => {
    const fault = excuseAt(trial, second.end, "stuck") ?? (blocker && trial.faultsOn(blocker.writer).at(-1));
    const clauses = [...(fault ? [faultClause(fault, trial.lock.nodes)] : []), reason];
    return capitalised(
      `${clauses.join(", ")}, and fresh clients could not get the lock for ${duration(second.end - since)}.${blocker ? "" : quoted(second)}`,
    );
  };
  return [
    {
      ...bugUnlessExcused(trial, "stuck", cause, second.end),
      explain: () => ({
        summary: summary(),
        fix: excuseAt(trial, second.end, "stuck") ? undefined : fix,
        promise: "Once its holder is gone, the lock comes free within its TTL.",
        climax: { client: second.client, text: "is a fresh client too, and still cannot get the lock" },
        suspect: blocker
          ? keeper(blocker, cause, since, trial)
          : suspect(lastRequestOf(second, second.end, trial), "the command that was refused"),
        asides: blocker && [
          ...(holds.some(({ grant }) => grant.marks.includes(blocker)) ? [] : [writing(blocker)]),
          ...(isOrphan(blocker, trial) ? lastTry(blocker, since, trial) : []),
          ...keeping(blocker, cause, since, trial),
        ],
        clients: [...(blocker ? [blocker.writer] : trial.history.plan.clients.map(({ name }) => name)), first.client],
        since: blocker?.writes[0] ?? 0,
      }),
    },
  ];
};

function diagnose(
  blocker: Mark | undefined,
  since: number,
  trial: Trial,
): [cause: string, reason: string, fix?: string] {
  const unknown = "every client had finished or died";
  if (!blocker) return trial.seesGrants ? ["refused", "no client held the lock any more"] : ["unknown", unknown];
  const key = `${blocker.writer}'s key ${fromBytes(blocker.key)}`;
  if (!blocker.lease) return ["no-expiry", `${key} was left with no expiry`];
  if (isBoundToConnection(blocker)) {
    const reason = `${blocker.writer}'s open connection kept ${fromBytes(blocker.key)}`;
    const hasVanished = trial.faultsOn(blocker.writer).some(({ fault }) => fault.kind === "client-vanish");
    return hasVanished ? ["open-connection", reason, SPECIAL_CURES.silentSession] : ["open-connection", reason];
  }
  const persisting = removalOfExpiry(blocker, trial);
  if (persisting)
    return ["no-expiry", `${key} lost its expiry to ${commandWords(persisting)}`, SPECIAL_CURES.droppedExpiry];
  if ((blocker.renewals.at(-1) ?? 0) > since)
    return isOrphan(blocker, trial)
      ? ["leaked-renewal", `${key} was left behind in a session that lived on`, SPECIAL_CURES.orphan]
      : ["leaked-renewal", `${key} went on being renewed`];
  if (blocker.tampering.some(({ time }) => time > since)) return ["renewed-by-waiters", `each waiter renewed ${key}`];
  if (blocker.lease.ms > trial.ttlMs * 1.5)
    return ["long-lease", `${key} had a lease of ${duration(blocker.lease.ms)}`];
  // By what was learned its lease is over, so the lab cannot tell that it is what keeps others out.
  if (blocker.end && blocker.end.time !== blocker.goneAt) return ["unknown", unknown];
  return ["long-lease", `${key} outlived its TTL`];
}

/** It goes with a session, and no call that may have written it is still going. */
const isOrphan = ({ key, origin, writer }: Mark, trial: Trial): boolean =>
  origin.changes.some((state) => state.key === key && state.sessionMs !== undefined) &&
  trial.callsOf(writer, { start: origin.time, end: origin.time }).every(({ returned }) => returned);

/** The last that its writer sent about it, such as a delete that failed. */
function lastTry(mark: Mark, since: number, trial: Trial): StoryMoment[] {
  const sent = trial.commandsOf(mark.writer, { start: mark.origin.time, end: since });
  const command = sent.findLast(({ args, changes }) => changes.length === 0 && args.includes(mark.key));
  return command ? [momentOf(command, deedWords(command))] : [];
}

/** The last write to a key that was granted with an expiry, if that left it with none. */
function removalOfExpiry({ key, node, origin }: Mark, { commands }: Trial): CommandEvent | undefined {
  const stateAfter = ({ changes }: CommandEvent): KeyState | undefined => changes.find((state) => state.key === key);
  const writes = commands.filter((one) => one.node === node && stateAfter(one));
  const last = writes.at(-1);
  return last &&
    stateAfter(origin)?.expiresAt &&
    stateAfter(last)?.expiresAt === null &&
    stateAfter(last)?.type !== "none"
    ? last
    : undefined;
}

function writing({ origin, writer, key, lease }: Mark): StoryMoment {
  const expiry = lease ? leaseWords(lease.ms) : "no expiry";
  const text = `writes ${fromBytes(key)} (${expiry}) with ${exchangeWords(origin)}`;
  return { time: origin.time, client: writer, text, command: origin };
}

/** The command that kept it there after `since`, where that was not the one that wrote it. */
function prolonging(mark: Mark, cause: string, since: number, trial: Trial): CommandEvent | undefined {
  if (cause === "no-expiry") return removalOfExpiry(mark, trial);
  if (cause === "renewed-by-waiters") return mark.tampering.find(({ time }) => time > since);
  const later = cause === "leaked-renewal" ? trial.commandsOf(mark.writer, { start: since, end: Infinity }) : [];
  return later.find((command) => setsLease(command, [mark])) ?? later[0];
}

function keeping(mark: Mark, cause: string, since: number, trial: Trial): StoryMoment[] {
  const command = prolonging(mark, cause, since, trial);
  const what = cause === "no-expiry" ? "removes the expiry" : "renews the lease";
  return command ? [momentOf(command, `${what} with ${exchangeWords(command)}`)] : [];
}

function keeper(mark: Mark, cause: string, since: number, trial: Trial): Suspect | undefined {
  const key = fromBytes(mark.key);
  // A renewal that goes on does what it was made for. What should have stopped it is in the call.
  const [call, other] =
    cause === "leaked-renewal" ? trial.callsOf(mark.writer, { start: mark.origin.time, end: mark.origin.time }) : [];
  return (
    (call && !other ? leaver(mark, call, trial) : undefined) ??
    sender(prolonging(mark, cause, since, trial), `the command that kept ${key} from expiring`, trial) ??
    sender(mark.origin, `the command that wrote ${key}`, trial)
  );
}
