import { cureForBug, cureForRemoval, SPECIAL_CURES } from "../explain/cures.js";
import { commandWords, faultClause } from "../explain/fault-words.js";
import { nameOf } from "../explain/holder-names.js";
import { isResentInside } from "../explain/resends.js";
import { isBoundToConnection, TRUSTED_SHARE } from "../model/marks.js";
import { duration } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isGoodbye } from "../trial/commands.js";
import { isRemovedBy, isReplaced, type Loss, lossOf, marksAhead } from "../trial/grants.js";
import { intersects } from "../trial/spans.js";
import { stalledMs } from "../trial/stalls.js";
import { type Call, type FaultSpan, isCancelledAcquiring, type Trial } from "../trial/trial.js";
import { isStrayRenewal, isSweep } from "./foreign-release.js";

/** Why one holder too many could enter. */
export interface OverlapCause {
  name: string;
  /** The holder who was inside without the lock. */
  victim: Hold;
  /** The client whose command took the lock away. */
  remover?: string;
  /** Clauses in the past tense, in order. */
  clauses(): string[];
  /** A sentence to end the summary with. */
  afterword?: string;
  fix?: (() => string | undefined) | undefined;
}

/** A cause as one clause, after the fault that led to it. */
interface Reason extends Pick<OverlapCause, "name" | "fix"> {
  fault?: FaultSpan | undefined;
  clause(): string;
}

type Removal = Extract<Loss, { by: "command" }>;

export const amongCalls = (victim: Hold): OverlapCause => ({
  name: "unknown",
  victim,
  clauses: () => [],
  afterword: `The servers cannot tell ${victim.client}'s calls apart, so the lab cannot tell why.`,
});

/** Whose lock it was, in a clause that has just named its client. */
function its(victim: Hold, trial: Trial): string {
  const name = nameOf(victim, trial);
  return name === victim.client ? "its" : `${name}'s`;
}

/** Why a holder had lost its lock by `time`, if it had. */
export function causeOfLoss(victim: Hold, time: number, isBug: boolean, trial: Trial): OverlapCause | undefined {
  const { client, grant } = victim;
  const loss = lossOf(grant, trial, time);
  if (!loss) return undefined;
  // Among several permits, the mark that a client released may have been that of the call that released it.
  const mayBeOthers = !isBug && !grant.certain && trial.lock.permits > 1 && isRemovedBy(loss.mark, client);
  // Only a careful lock leaves no doubt that the call with the oldest grant is the one that came too late.
  if (mayBeOthers || (isBug && grant.isGuess && loss.by === "expiry")) return amongCalls(victim);
  const reason =
    loss.by === "command"
      ? removal(victim, loss, trial)
      : (lossOnServer(victim, loss, trial) ?? expiry(victim, loss, isBug, trial));
  if (!reason) return amongCalls(victim);
  const { name, fault, clause, fix } = reason;
  return {
    name,
    victim,
    ...(loss.by === "command" && { remover: loss.command.client }),
    clauses: () => [...(fault ? [faultClause(fault, trial.lock.nodes)] : []), clause()],
    fix,
  };
}

function removal(victim: Hold, loss: Removal, trial: Trial): Reason | undefined {
  const { client } = victim;
  if (isBoundToConnection(loss.mark) && isGoodbye(loss.command)) {
    const clause = (): string => `${client} closed the connection that held ${its(victim, trial)} lock`;
    return { name: "closed-connection", clause };
  }
  return loss.command.client === client ? removalByOwnClient(victim, loss, trial) : removalByRival(victim, loss, trial);
}

/** Nothing where the servers cannot tell which of the client's calls did what. */
function removalByOwnClient(victim: Hold, { mark, command, time }: Removal, trial: Trial): Reason | undefined {
  const { client } = victim;
  const name = (): string => nameOf(victim, trial);
  const how = (): string => `with ${commandWords(command)}`;
  if (!isReplaced(mark) && isSweep(command, mark, trial))
    return {
      name: "sibling-release",
      clause: () => `another call on ${client} swept ${name()}'s lock away as stale, ${how()}`,
      fix: () => cureForBug("early-sweep"),
    };
  if (isResentInside(command, mark, victim.call, trial))
    return {
      name: "early-release",
      fault: trial.faultsTouching(client).findLast(({ start }) => start <= time),
      clause: () => `an inner call's release ran twice and so removed ${name()}'s whole lock ${how()}`,
      fix: () => SPECIAL_CURES.resentRelease,
    };
  const calls = trial.callsOf(client, { start: time, end: time });
  const sibling = calls
    .flatMap(({ stay }) => (stay && stay.call !== victim.call && stay.end <= time ? [stay] : []))
    .sort((first, second) => first.start - second.start)[0];
  // The call that released it may have written its own value over it first, which is a bug of another kind.
  if (sibling && trial.lock.permits === 1 && mark.writes.length > 1) return undefined;
  if (sibling)
    return {
      name: "sibling-release",
      clause: () => `${nameOf(sibling, trial)}, another call on the same client, released ${name()}'s lock ${how()}`,
    };
  const settlesWithIt = ({ end }: Call): boolean => end >= time && end <= time + trial.history.roundTripMs;
  if (!settlesWithIt(victim.call) && calls.some((call) => !call.entered && settlesWithIt(call)))
    return {
      name: "sibling-release",
      clause: () => `another call on ${client}, which had not got the lock, released ${name()}'s ${how()}`,
      fix: () => SPECIAL_CURES.releaseAfterRefusal,
    };
  return { name: "early-release", clause: () => `${client} itself removed ${its(victim, trial)} lock ${how()}` };
}

function removalByRival(victim: Hold, { mark, command }: Removal, trial: Trial): Reason {
  const clause = (verb: string) => (): string =>
    `${command.client} ${verb} ${nameOf(victim, trial)}'s lock with ${commandWords(command)}`;
  if (!isReplaced(mark))
    return {
      name: "foreign-release",
      clause: clause("removed"),
      fix: () => (isSweep(command, mark, trial) ? cureForBug("early-sweep") : cureForRemoval(mark, command, trial)),
    };
  // Where the lease is in the value, a renewal that writes over it may have left its owner as it was.
  return trial.history.learned?.endedBy === "clients" && isStrayRenewal(command, trial)
    ? { name: "unknown", clause: clause("wrote to") }
    : { name: "takeover", clause: clause("replaced") };
}

/** A server lost its data, or the connection, or its clock jumped. */
function lossOnServer(victim: Hold, loss: Loss, trial: Trial): Reason | undefined {
  const { client } = victim;
  const wipe = loss.by === "fault" ? trial.faults.find(({ index }) => index === loss.index) : undefined;
  if (wipe) return { name: wipe.fault.kind, fault: wipe, clause: () => `${client}'s lock was lost` };
  if (isBoundToConnection(loss.mark)) {
    const clause = (): string => `the connection that held ${nameOf(victim, trial)}'s lock was closed`;
    return { name: "closed-connection", clause };
  }
  const jump = faultsDuringLease(victim, loss, trial).find(
    ({ fault, nodes }) => fault.kind === "server-clock-jump" && fault.byMs > 0 && nodes.includes(loss.mark.node),
  );
  return jump && { name: jump.fault.kind, fault: jump, clause: () => `${client}'s lease expired early` };
}

const faultsDuringLease = ({ client, grant }: Hold, loss: Loss, trial: Trial): FaultSpan[] =>
  trial.faultsTouching(client).filter((span) => intersects(span, { start: grant.time, end: loss.time }));

/** The lease ran its course: what kept the holder from renewing it, or from leaving in time. */
function expiry(victim: Hold, loss: Loss, isBug: boolean, trial: Trial): Reason {
  const { client, grant } = victim;
  const { ttlMs } = trial;
  const faults = faultsDuringLease(victim, loss, trial);
  const pause = faults.find(({ fault }) => fault.kind === "pause");
  const fault = pause ?? faults.find(({ start, end }) => end > start) ?? faults.at(-1);
  const lease = (): string => `${duration(loss.mark.lease?.ms ?? ttlMs)} lease`;
  const ranOut = (): string => `${pause ? its(victim, trial) : `${nameOf(victim, trial)}'s`} ${lease()} ran out`;
  if (loss.time <= victim.start) {
    const fix = (): string | undefined =>
      trial.lock.permits === 1 && marksAhead(loss.mark, trial).length > 0 ? SPECIAL_CURES.lapsedPlace : undefined;
    return { name: "stale-grant", fault, clause: () => `${ranOut()} before its work began`, fix };
  }

  if (isBug && victim.enter.signs)
    return {
      name: "silent-loss",
      fault,
      clause: () => `${ranOut()} with no sign to ${client}`,
      fix: () => (fault?.fault.kind === "member-partition" ? SPECIAL_CURES.cutOffMember : undefined),
    };
  if (isBug && loss.time < grant.time + TRUSTED_SHARE * ttlMs)
    return {
      name: "short-lease",
      clause: () => `${client}'s lease lasted only ${duration(loss.time - grant.time)} of its ${duration(ttlMs)} TTL`,
    };
  if (isBug) return { name: "no-renewal", fault, clause: () => `${ranOut()} for want of renewal` };

  const hung = faults.find((span) => span.fault.kind === "hung-holder");
  if (hung) return { name: "hung-holder", fault: hung, clause: ranOut };
  const isRenewing = trial.lock.renews || (!trial.history.learned && (loss.mark.renewals.at(-1) ?? 0) > victim.start);
  const slowWork = { name: "slow-work", clause: () => `${client}'s work outlasted its ${lease()}` };
  if (!isRenewing && workedMs(victim, trial) >= ttlMs) return slowWork;
  if (fault) return { name: pause ? "pause" : "network", fault, clause: ranOut };
  if (isRenewing && isCancelledAcquiring(victim.call))
    return { name: "cancel", fault: victim.call.cancel, clause: ranOut };
  const lostMs = stalledMs(trial, { start: grant.time, end: loss.time }, client);
  if (lostMs > ttlMs / 20)
    return { name: "pause", clause: () => `the machine stalled for ${duration(lostMs)}, ${ranOut()}` };
  return isRenewing ? { name: "unknown", clause: ranOut } : slowWork;
}

/** How long it was inside and not paused. */
function workedMs(hold: Hold, trial: Trial): number {
  const pauses = trial.pausesOf(hold.client).filter((span) => intersects(span, hold));
  return hold.end - hold.start - pauses.reduce((sum, { start, end }) => sum + end - start, 0);
}
