import { SPECIAL_CURES } from "../explain/cures.js";
import { nameOf } from "../explain/holder-names.js";
import { majorityOf } from "../model/lock.js";
import { isAliveAt, isBoundToConnection, isRecord, type Mark } from "../model/marks.js";
import { listed } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isRefusal } from "../trial/commands.js";
import { isRemovedBy, lossOf, nodesOf } from "../trial/grants.js";
import { isCancelledAcquiring, type Trial } from "../trial/trial.js";
import { amongCalls, causeOfLoss, type OverlapCause } from "./loss-cause.js";

/** Whether, on a single server, a holder gave up all that it had there while it was still inside. */
export function releasedWhileInside(hold: Hold, trial: Trial, time: number): boolean {
  const loss = lossOf(hold.grant, trial, time);
  if (trial.lock.nodes > 1 || !loss || loss.time <= hold.start || !isRemovedBy(loss.mark, hold.client)) return false;
  // Where the mark may be another call's, this one's own may still stand, or have run out.
  const others = trial.lockMarksOf(hold.client, { start: hold.grant.certain ? loss.time : hold.start, end: loss.time });
  return !others.some(
    (mark) =>
      isAliveAt(mark, loss.time) || ((trial.lock.permits > 1 || hold.grant.isGuess) && mark.end?.by === "expiry"),
  );
}

/** Its client got a grant, and an error or a cancel, while several of its calls were asking. Either may have been this one's. */
function mayHaveEnteredOnError(hold: Hold, trial: Trial): boolean {
  if (hold.grant.marks.length === 0 || !trial.hasSiblings(hold)) return false;
  const asking = { start: hold.call.began.time, end: hold.start };
  return isCancelledAcquiring(hold.call) || trial.commandsOf(hold.client, asking).some(isRefusal);
}

/** Reads from the history why `entrant` could join those `inside`. */
export function causeOfOverlap(inside: readonly Hold[], entrant: Hold, isBug: boolean, trial: Trial): OverlapCause {
  const doubtful = isBug && [entrant, ...inside].find((hold) => mayHaveEnteredOnError(hold, trial));
  if (doubtful) return amongCalls(doubtful);
  // One that let go from inside is the cause, whatever else befell the entrant.
  const leavers = isBug ? inside.filter((hold) => releasedWhileInside(hold, trial, entrant.start)) : [];
  const causes = [...leavers, entrant, ...inside].flatMap(
    (victim) => causeOfLoss(victim, entrant.start, isBug, trial) ?? [],
  );
  const loss = causes.find(({ name }) => name !== "unknown") ?? causes[0];
  if (loss) return loss;
  const holds = [entrant, ...inside];
  const shared = holds.flatMap((hold) => sharedGrant(hold, holds, trial))[0];
  if (shared) return shared;
  const { nodes } = trial.lock;
  const short = holds.find(({ grant }) => !grant.isHidden && nodesOf(grant.marks).length < majorityOf(nodes));
  if (short?.grant.isGuess) return amongCalls(short);
  if (short) {
    const granting = nodesOf(short.grant.marks).length;
    const servers = granting === 0 ? "no server" : `only ${granting} of ${nodes} servers`;
    return {
      name: granting === 0 ? "no-grant" : "no-quorum",
      victim: short,
      clauses: () => [`${servers} had granted ${nameOf(short, trial)} a lease`],
    };
  }
  if (holds.some(({ grant }) => grant.isHidden)) return unknownCause(inside[0] ?? entrant, trial);
  const robbed = holds.find((hold) => mayHaveLostItsOwn(hold, holds, trial));
  if (robbed) return amongCalls(robbed);
  const granted = (hold: Hold): string =>
    nameOf(hold, trial) +
    (trial.lock.nodes === 1 ? "" : ` (on ${nodesOf(hold.grant.marks).length} of ${trial.lock.nodes})`);
  return {
    name: "double-grant",
    victim: inside[0] ?? entrant,
    clauses: () => [`the lock was granted to ${listed([...inside, entrant].map(granted))} at once`],
    fix: () => (nodes === 1 && isGrantedInOneStep(entrant, trial) ? SPECIAL_CURES.wrongCondition : undefined),
  };
}

/** It is taken to hold the same mark as another call, and its client removed one more while it was asking. That may have been its own. */
function mayHaveLostItsOwn(hold: Hold, holds: readonly Hold[], trial: Trial): boolean {
  const { client, call, start, grant } = hold;
  const isShared = holds.some(
    (other) => other !== hold && other.grant.marks.some((mark) => grant.marks.includes(mark)),
  );
  const isGone = (mark: Mark): boolean =>
    mark.origin.time >= call.began.time && !isAliveAt(mark, start) && isRemovedBy(mark, client);
  return isShared && trial.lockMarksOf(client, { start: call.began.time, end: start }).some(isGone);
}

/** Whether its granting command came with no read of the lock just before it. */
function isGrantedInOneStep({ client, call, grant }: Hold, trial: Trial): boolean {
  const keys = grant.marks.map(({ key }) => key);
  const commands = trial.commandsOf(client, { start: call.began.time, end: grant.time });
  const [before, last] = commands.filter(({ args }) => args.some((arg) => keys.includes(arg))).slice(-2);
  return (
    before !== undefined && (last === undefined || before.args.slice(0, 2).join() === last.args.slice(0, 2).join())
  );
}

function unknownCause(victim: Hold, trial: Trial): OverlapCause {
  const cause = { name: "unknown", victim, clauses: () => [] };
  if (!trial.keepsNobodyOut)
    return { ...cause, afterword: "The lab cannot see whether each was granted the lock, so it cannot tell why." };
  return {
    ...cause,
    afterword: "Nothing that the lock writes keeps a second client out.",
    fix: () => SPECIAL_CURES.noExclusion,
  };
}

/** A call that was let in on what its client held for another call: with no write, or by counting one more hold. */
function sharedGrant(hold: Hold, holds: readonly Hold[], trial: Trial): OverlapCause[] {
  const { client, grant } = hold;
  const own = grant.certain ? grant.marks.find((mark) => mark.type !== "string" && !isRecord(mark)) : undefined;
  const mark = grant.shared ?? own;
  const first = holds.find((other) => other !== hold && mark && other.grant.marks.includes(mark));
  if (!mark || !(first || grant.shared)) return [];
  const [name, what] = isBoundToConnection(mark) ? ["shared-session", "session"] : ["shared-owner", "owner"];
  const clause = (): string =>
    first
      ? `${nameOf(first, trial)} and ${nameOf(hold, trial)}, two calls on one client, shared one ${what}`
      : `${nameOf(hold, trial)} shared one ${what} with another call on ${client}`;
  return [{ name, victim: first ?? hold, clauses: () => [clause()] }];
}
