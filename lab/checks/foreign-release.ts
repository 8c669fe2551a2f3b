import { cureForRemoval } from "../explain/cures.js";
import { commandWords, deedWords } from "../explain/fault-words.js";
import { promiseTo } from "../explain/promises.js";
import { sender } from "../explain/suspects.js";
import type { CommandEvent } from "../model/history.js";
import { isLock, type Mark } from "../model/marks.js";
import type { Hold } from "../trial/claims.js";
import { isSameStep, isScript, setsLease } from "../trial/commands.js";
import { isReplaced, lossOf } from "../trial/grants.js";
import type { Call, Stay, Trial } from "../trial/trial.js";
import { bugUnlessExcused } from "./blame.js";
import type { Check, Detection } from "./detection.js";

/** Another client removed or replaced a holder's mark, or changed its expiry, while the holder could count on it. */
export const foreignRelease: Check = (trial, holds) =>
  holds.flatMap((hold) =>
    (trial.keepsNobodyOut ? brokenInto(hold, trial) : hold.grant.marks).flatMap((mark) => {
      const removal =
        mark.end?.by === "command" && mark.end.command.client !== hold.client ? mark.end.command : undefined;
      const harm = [...mark.tampering, ...(removal ? [removal] : [])].find((command) =>
        isHarm(command, mark, hold, trial),
      );
      return harm ? [detection(harm, mark, hold, trial)] : [];
    }),
  );

/** No experiment finds a lock that every caller removes. It is what a holder wrote to get in, and the next deleted to follow. */
function brokenInto({ client, call, start, end }: Hold, trial: Trial): Mark[] {
  const isWayIn = (command: CommandEvent): boolean =>
    callsAt(command, trial).some(({ stay }) => stay && stay.start >= command.time && stay.start < end);
  return trial.marks.filter(
    ({ writer, origin, end: removal }) =>
      writer === client &&
      origin.time >= call.began.time &&
      origin.time <= start &&
      removal?.by === "command" &&
      !removal.replaced &&
      isWayIn(removal.command),
  );
}

function isHarm({ time, doubtMs = 0 }: CommandEvent, mark: Mark, hold: Hold, trial: Trial): boolean {
  const latest = time + doubtMs;
  const lastRenewal = mark.renewals.findLast((renewal) => renewal <= time) ?? -Infinity;
  // Clients that keep the lease as a timestamp take it before they send it, and in whole milliseconds.
  const leaseEnd = lastRenewal + trial.ttlMs - trial.history.roundTripMs;
  // What went before the entry may have been an attempt of another call's.
  const since = hold.grant.certain ? hold.grant.time : hold.start;
  if (time < since || latest > hold.claimEnd || latest >= leaseEnd) return false;
  // With one part of the lock run out, others may do with the rest as they please.
  const parts = { ...hold.grant, marks: hold.grant.marks.filter(({ node }) => node === mark.node) };
  return lossOf(parts, trial, latest)?.by !== "expiry";
}

const callsAt = ({ client, time }: CommandEvent, trial: Trial): Call[] =>
  trial.callsOf(client, { start: time, end: time });

const isAcquiring = (command: CommandEvent, trial: Trial): boolean =>
  callsAt(command, trial).some(({ stay }) => !stay || stay.start >= command.time);

const isLikeFirstGrant = (command: CommandEvent, { marks }: Trial): boolean =>
  isSameStep(command, marks.find(isLock)?.origin ?? command);

/** In seconds or in ms. */
const EPOCH_TIME = /^[12]\d{9}(\d{3})?(\.\d+)?$/;

/** Whether it came to clear away old leases, and not from a release. */
export function isSweep(command: CommandEvent, mark: Mark, trial: Trial): boolean {
  if (mark.type !== "zset" && trial.history.learned?.endedBy !== "clients") return false;
  // A renewal may sweep too. A release has no use for the time.
  if (mark.type === "zset" && isScript(command) && command.args.some((arg) => EPOCH_TIME.test(arg))) return true;
  // Not only the first, which sends its script whole where later ones name it.
  const isLikeAGrant = trial.marks.some((other) => isLock(other) && other.origin && isSameStep(command, other.origin));
  return /^zremrange/i.test(command.args[0] ?? "") || (isLikeAGrant && isAcquiring(command, trial));
}

function renewsByAnotherStep(stay: Stay, command: CommandEvent, trial: Trial): boolean {
  const marks = trial.lockMarksOf(stay.client, stay);
  const renewals = trial.commandsOf(stay.client, stay).filter((sent) => setsLease(sent, marks, 1));
  return (
    renewals.length > 0 && !renewals.some((renewal) => renewal.time !== command.time && isSameStep(renewal, command))
  );
}

/** Whether a write over a mark came from work that was renewing its own lease, and not from a call taking the lock. */
export function isStrayRenewal(command: CommandEvent, trial: Trial): boolean {
  if (!trial.lock.renews) return false;
  const isUnlikeGrant = !isLikeFirstGrant(command, trial);
  // On one of several servers, a grant can land after the work has begun.
  const isAtWork = callsAt(command, trial).some(({ stay }) => stay && !renewsByAnotherStep(stay, command, trial));
  const hasWorked = trial.stays.some(({ client, start }) => client === command.client && start < command.time);
  return hasWorked && (isAcquiring(command, trial) ? isScript(command) && isUnlikeGrant : isUnlikeGrant || isAtWork);
}

function detection(command: CommandEvent, mark: Mark, hold: Hold, trial: Trial): Detection {
  const { client, time } = command;
  const [cause, verb] = mark.tampering.includes(command)
    ? ["unchecked-renewal", "changed the expiry of"]
    : isReplaced(mark)
      ? isStrayRenewal(command, trial)
        ? ["unchecked-renewal", "wrote over"]
        : ["takeover", "replaced"]
      : [isSweep(command, mark, trial) ? "early-sweep" : "unchecked-release", "removed"];
  const kind = bugUnlessExcused(trial, "foreign-release", cause, time);
  return {
    ...kind,
    explain: () => ({
      summary: `${client} ${verb} ${hold.client}'s lock with ${commandWords(command)}, while ${hold.client} still held it.`,
      promise: promiseTo(hold, trial),
      fix: kind.cause === "unchecked-release" ? cureForRemoval(mark, command, trial) : undefined,
      climax: { client, text: `${deedWords(command)}  ← ${hold.client}'s lock`, command },
      suspect: sender(command, `the command that ${verb} ${hold.client}'s lock`, trial),
      clients: [client, hold.client],
      since: Math.min(
        hold.grant.time,
        trial.stays.findLast((stay) => stay.client === client && stay.start <= time)?.call.began.time ?? time,
      ),
    }),
  };
}
