import { cureForBug, cureForRemoval, SPECIAL_CURES } from "../explain/cures.js";
import { commandWords, faultClause } from "../explain/fault-words.js";
import { nameOf } from "../explain/holder-names.js";
import { isBoundToConnection, TRUSTED_SHARE } from "../model/marks.js";
import { duration } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isGoodbye } from "../trial/commands.js";
import { isRemovedBy, isReplaced, lossOf } from "../trial/grants.js";
import { intersects } from "../trial/spans.js";
import { stalledMs } from "../trial/stalls.js";
import type { Call, FaultSpan, Trial } from "../trial/trial.js";
import { isStrayRenewal, isSweep } from "./foreign-release.js";

/** Why there was room for one holder too many. */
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
  fix?(): string | undefined;
}

export const amongCalls = (victim: Hold): OverlapCause => ({
  name: "unknown",
  victim,
  clauses: () => [],
  afterword: `The servers cannot tell ${victim.client}'s calls apart, so the lab cannot tell why.`,
});

/** Why a holder had lost its lock by `time`, if it had. */
export function causeOfLoss(victim: Hold, time: number, isBug: boolean, trial: Trial): OverlapCause | undefined {
  const { client, grant } = victim;
  const name = (): string => nameOf(victim, trial);
  const its = (): string => (name() === client ? "its" : `${name()}'s`);
  const loss = lossOf(grant, trial, time);
  if (!loss) return undefined;
  const cause = (kind: string, fault: FaultSpan | undefined, clause: () => string): OverlapCause => ({
    name: kind,
    victim,
    ...(loss.by === "command" && { remover: loss.command.client }),
    clauses: () => [...(fault ? [faultClause(fault, trial.lock.nodes)] : []), clause()],
  });

  // Among several permits, the mark that a client released may have been that of the call that released it.
  const mayBeOthers = !isBug && !grant.certain && trial.lock.permits > 1 && isRemovedBy(loss.mark, client);
  // Only a careful lock leaves no doubt that the call with the oldest grant is the one that came too late.
  if (mayBeOthers || (isBug && grant.isGuess && loss.by === "expiry")) return amongCalls(victim);
  if (loss.by === "command") {
    const { command } = loss;
    if (isBoundToConnection(loss.mark) && isGoodbye(command))
      return cause("closed-connection", undefined, () => `${client} closed the connection that held ${its()} lock`);
    if (command.client === client) {
      if (!isReplaced(loss.mark) && isSweep(command, loss.mark, trial)) {
        const clause = (): string =>
          `another call on ${client} swept ${name()}'s lock away as stale, with ${commandWords(command)}`;
        return {
          ...cause("sibling-release", undefined, clause),
          fix: () => cureForBug("early-sweep"),
        };
      }
      const sibling = trial
        .callsOf(client, { start: loss.time, end: loss.time })
        .flatMap(({ stay }) => (stay && stay.call !== victim.call && stay.end <= loss.time ? [stay] : []))
        .sort((first, second) => first.start - second.start)[0];
      // The call that released it may have written its own value over it first, which is a bug of another kind.
      if (sibling && trial.lock.permits === 1 && loss.mark.writes.length > 1) return amongCalls(victim);
      if (sibling) {
        const clause = (): string =>
          `${nameOf(sibling, trial)}, another call on the same client, released ${name()}'s lock with ${commandWords(command)}`;
        return cause("sibling-release", undefined, clause);
      }
      const settlesWithIt = ({ end }: Call): boolean =>
        end >= loss.time && end <= loss.time + trial.history.roundTripMs;
      const calls = trial.callsOf(client, { start: loss.time, end: loss.time });
      if (!settlesWithIt(victim.call) && calls.some((call) => !call.entered && settlesWithIt(call))) {
        const clause = (): string =>
          `another call on ${client}, which had not got the lock, released ${name()}'s with ${commandWords(command)}`;
        return {
          ...cause("sibling-release", undefined, clause),
          fix: () => SPECIAL_CURES.releaseAfterRefusal,
        };
      }
      return cause(
        "early-release",
        undefined,
        () => `${client} itself removed ${its()} lock with ${commandWords(command)}`,
      );
    }
    // Where the lease is in the value, a renewal that writes over it may have left its owner as it was.
    if (isReplaced(loss.mark) && trial.history.learned?.endedBy === "clients" && isStrayRenewal(command, trial))
      return cause(
        "unknown",
        undefined,
        () => `${command.client} wrote to ${name()}'s lock with ${commandWords(command)}`,
      );
    const [kind, verb] = isReplaced(loss.mark) ? ["takeover", "replaced"] : ["foreign-release", "removed"];
    return {
      ...cause(kind, undefined, () => `${command.client} ${verb} ${name()}'s lock with ${commandWords(command)}`),
      fix: () =>
        kind === "takeover"
          ? undefined
          : isSweep(command, loss.mark, trial)
            ? cureForBug("early-sweep")
            : cureForRemoval(loss.mark, command, trial),
    };
  }
  const wipe = loss.by === "fault" ? trial.faults.find(({ index }) => index === loss.index) : undefined;
  if (wipe) return cause(wipe.fault.kind, wipe, () => `${client}'s lock was lost`);

  if (isBoundToConnection(loss.mark))
    return cause("closed-connection", undefined, () => `the connection that held ${name()}'s lock was closed`);

  const during = { start: grant.time, end: loss.time };
  const faults = trial.faultsTouching(client).filter((span) => intersects(span, during));
  const jump = faults.find(
    ({ fault, nodes }) => fault.kind === "server-clock-jump" && fault.byMs > 0 && nodes.includes(loss.mark.node),
  );
  if (jump) return cause(jump.fault.kind, jump, () => `${client}'s lease expired early`);

  const pause = faults.find(({ fault }) => fault.kind === "pause");
  const hindrance = pause ?? faults.find(({ start, end }) => end > start) ?? faults.at(-1);
  const whose = (): string => (pause ? its() : `${name()}'s`);
  const lease = (): string => `${duration(loss.mark.lease?.ms ?? trial.ttlMs)} lease`;
  const ranOut = (): string => `${whose()} ${lease()} ran out`;
  if (loss.time <= victim.start) return cause("stale-grant", hindrance, () => `${ranOut()} before its work began`);
  if (isBug && victim.enter.signs)
    return {
      ...cause("silent-loss", hindrance, () => `${ranOut()} with no sign to ${client}`),
      fix: () => (hindrance?.fault.kind === "member-partition" ? SPECIAL_CURES.cutOffMember : undefined),
    };
  if (isBug && loss.time < grant.time + TRUSTED_SHARE * trial.ttlMs) {
    return cause(
      "short-lease",
      undefined,
      () => `${client}'s lease lasted only ${duration(loss.time - grant.time)} of its ${duration(trial.ttlMs)} TTL`,
    );
  }
  if (isBug) return cause("no-renewal", hindrance, () => `${ranOut()} for want of renewal`);
  const hung = faults.find(({ fault }) => fault.kind === "hung-holder");
  if (hung) return cause("hung-holder", hung, ranOut);
  const isRenewing = trial.lock.renews || (!trial.history.learned && (loss.mark.renewals.at(-1) ?? 0) > victim.start);
  const pausedMs = trial
    .pausesOf(client)
    .filter((span) => intersects(span, victim))
    .reduce((sum, { start, end }) => sum + end - start, 0);
  const wouldOutlast = !isRenewing && victim.end - victim.start - pausedMs >= trial.ttlMs;
  if (hindrance && !wouldOutlast) return cause(pause ? "pause" : "network", hindrance, ranOut);
  const lostMs = stalledMs(trial, during, client);
  if (!wouldOutlast && lostMs > trial.ttlMs / 20)
    return cause("pause", undefined, () => `the machine stalled for ${duration(lostMs)}, ${ranOut()}`);
  if (isRenewing) return cause("unknown", undefined, ranOut);
  return cause("slow-work", undefined, () => `${client}'s work outlasted its ${lease()}`);
}
