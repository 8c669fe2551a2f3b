import { momentOf, type StoryMoment } from "../explain/explanation.js";
import { deedWords, faultClause } from "../explain/fault-words.js";
import { nameOf } from "../explain/holder-names.js";
import { mutualExclusion, promiseTo } from "../explain/promises.js";
import { grantingCommand, lastWord, type Suspect, sender, wayIn, workOf } from "../explain/suspects.js";
import { TRUSTED_SHARE } from "../model/marks.js";
import { capitalised, listed } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { lossOf } from "../trial/grants.js";
import { stalledMs } from "../trial/stalls.js";
import type { Trial } from "../trial/trial.js";
import { excuseAt } from "./blame.js";
import { type Check, type Detection, groupedByKey } from "./detection.js";
import type { OverlapCause } from "./loss-cause.js";
import { causeOfOverlap, releasedWhileInside } from "./overlap-cause.js";

/** For each key, every entry that was one too many, with those that were inside then. */
export const entriesOverPermits = (holds: readonly Hold[], permits: number): { others: Hold[]; entrant: Hold }[][] =>
  groupedByKey(holds, true).map((group) => {
    let inside: Hold[] = [];
    return group.flatMap((entrant) => {
      const others = inside.filter(({ end }) => end > entrant.start);
      inside = [...others, entrant];
      return others.length >= permits ? [{ others, entrant }] : [];
    });
  });

/** More than `permits` calls were inside `work` at once. */
export const overlap: Check = (trial, holds) =>
  entriesOverPermits(holds, trial.lock.permits).flatMap((entries) =>
    entries.map(({ others, entrant }) => judgeOverlap(others, entrant, trial)),
  );

/** Whether the lock is to blame that `earlier` was still inside when `entrant` came in. */
function isMisled(earlier: Hold, entrant: Hold, trial: Trial): boolean {
  const time = entrant.start;
  if (earlier.claimEnd >= time && entrant.claimEnd >= time) return true;
  if (releasedWhileInside(earlier, trial, time)) return true;
  if (trial.faults.some(({ start }) => start <= time)) return false;
  // A lease that is shorter than the TTL misleads nobody who is told when it ends.
  const wasTold = earlier.looks.some((look) => !look.good && look.time <= time);
  if (wasTold && lossOf(earlier.grant, trial, time)?.by === "expiry") return false;
  // A stall ages a grant as a pause does: the entrant's, or one that a client dates by its own clock.
  const lostMs = stalledMs(trial, { start: Math.min(earlier.call.began.time, entrant.call.began.time), end: time });
  return time - earlier.grant.time + lostMs < TRUSTED_SHARE * trial.ttlMs;
}

/** The last line of a story would stand for this one, where how the entrant got in is no part of the cause. */
function grantingLine(entrant: Hold, trial: Trial): StoryMoment[] {
  const command = entrant.grant.isGuess ? undefined : grantingCommand(entrant, trial);
  return command ? [{ time: command.time, client: nameOf(entrant, trial), text: deedWords(command), command }] : [];
}

/** The first word from a server that a holder had after the end of a lease on which it was still to enter. */
function hearingLine(hold: Hold, trial: Trial): StoryMoment[] {
  const loss = hold.isKnownStale ? lossOf(hold.grant, trial, hold.start) : undefined;
  const [command] = loss ? trial.commandsOf(hold.client, { start: loss.time, end: hold.start }) : [];
  return command ? [momentOf(command, deedWords(command))] : [];
}

function suspectOf({ name, victim }: OverlapCause, entrant: Hold, trial: Trial): Suspect | undefined {
  const loss = lossOf(victim.grant, trial, entrant.start);
  if (name === "early-release" && victim.call.returned && victim.call.end < victim.end)
    return workOf(victim.call, "the call of the work, which was still going when the lock's own call ended", trial);
  if (loss?.by === "command")
    return sender(loss.command, `the command that took ${nameOf(victim, trial)}'s lock away`, trial);
  const ranOutInside = loss?.by === "expiry" && loss.time > victim.start && name !== "short-lease";
  if (ranOutInside || name === "silent-loss") return lastWord(victim, entrant.start, trial);
  const isUngranted = name === "no-grant" || name === "no-quorum";
  return wayIn(loss || isUngranted ? victim : entrant, isUngranted, trial);
}

export function judgeOverlap(inside: readonly Hold[], entrant: Hold, trial: Trial): Detection {
  const time = entrant.start;
  const misled = inside.filter((earlier) => isMisled(earlier, entrant, trial));
  const isBroken = misled.length >= trial.lock.permits;
  const others = isBroken ? misled : inside;
  const excuse = isBroken ? excuseAt(trial, time) : undefined;
  const cause = causeOfOverlap(others, entrant, isBroken, trial);
  // Where the loss was a design fault's own doing, the cause names that one already.
  const isNamed = trial.faults.some(({ fault }) => fault.kind === cause.name);
  return {
    check: "overlap",
    blame: isBroken && !excuse ? "bug" : "limit",
    cause: excuse && !isNamed ? excuse.fault.kind : cause.name,
    time,
    explain() {
      const names = listed(others.map((hold) => nameOf(hold, trial)));
      const meanwhile = `while ${names} ${others.length > 1 ? "were" : "was"} still inside`;
      const clauses = [...(excuse && !isNamed ? [faultClause(excuse, trial.lock.nodes)] : []), ...cause.clauses()];
      const entry = `${nameOf(entrant, trial)} entered ${meanwhile}.`;
      return {
        summary: [clauses.length > 0 ? capitalised(`${clauses.join(", ")}, and ${entry}`) : entry, cause.afterword]
          .filter(Boolean)
          .join(" "),
        ...(isBroken && !excuse && { fix: cause.fix?.() }),
        promise: isBroken ? promiseTo(cause.victim, trial) : mutualExclusion(trial.lock.permits),
        climax: { client: nameOf(entrant, trial), text: `enters ${meanwhile}` },
        suspect: suspectOf(cause, entrant, trial),
        asides: [
          ...(cause.name === "double-grant" || cause.remover === entrant.client ? grantingLine(entrant, trial) : []),
          ...hearingLine(cause.victim, trial),
        ],
        clients: [...[...others, entrant].map(({ client }) => client), ...(cause.remover ? [cause.remover] : [])],
        since: Math.min(...[...others, entrant].map(({ grant }) => grant.time)),
      };
    },
  };
}
