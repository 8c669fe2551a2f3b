import { majorityOf } from "../model/lock.js";
import { isAliveAt, isBoundToConnection, isRecord, type Mark, TRUSTED_SHARE } from "../model/marks.js";
import { duration, listed } from "../model/words.js";
import type { Hold } from "./claims.js";
import { isGoodbye } from "./commands.js";
import { cureForRemoval } from "./cures.js";
import { commandWords, faultClause } from "./fault-words.js";
import { isStrayRenewal } from "./foreign-release.js";
import { isRemovedBy, isReplaced, lossOf, nodesOf } from "./grants.js";
import { intersects } from "./spans.js";
import { stalledMs } from "./stalls.js";
import type { FaultSpan, Stay, Trial } from "./trial.js";

/** Why there was room for one holder too many. */
export interface Cause {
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

/** Whether, on a single server, a holder gave up all that it had there while it was still inside. */
export function releasedWhileInside(hold: Hold, trial: Trial, time: number): boolean {
  const loss = lossOf(hold.grant, trial, time);
  if (trial.lock.nodes > 1 || !loss || loss.time <= hold.start || !isRemovedBy(loss.mark, hold.client)) return false;
  // Where the mark may be another call's, this one's own may still stand, or have run out.
  const others = trial.leasesOf(hold.client, { start: hold.grant.certain ? loss.time : hold.start, end: loss.time });
  return !others.some((mark) => isAliveAt(mark, loss.time) || (trial.lock.permits > 1 && mark.end?.by === "expiry"));
}

/** Reads from the history why `entrant` could join those `inside`. */
export function causeOfOverlap(inside: readonly Hold[], entrant: Hold, isBug: boolean, trial: Trial): Cause {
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
      clauses: () => [`${servers} had granted ${trial.nameOf(short)} a lease`],
    };
  }
  if (holds.some(({ grant }) => grant.isHidden)) return unknownCause(inside[0] ?? entrant, trial);
  const granted = (hold: Hold): string =>
    trial.nameOf(hold) +
    (trial.lock.nodes === 1 ? "" : ` (on ${nodesOf(hold.grant.marks).length} of ${trial.lock.nodes})`);
  return {
    name: "double-grant",
    victim: inside[0] ?? entrant,
    clauses: () => [`the lock was granted to ${listed([...inside, entrant].map(granted))} at once`],
    fix: () =>
      nodes === 1 && isGrantedInOneStep(entrant, trial)
        ? "The command that grants the lock let one holder too many in. Check its condition."
        : undefined,
  };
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

const amongCalls = (victim: Hold): Cause => ({
  name: "unknown",
  victim,
  clauses: () => [],
  afterword: `The servers cannot tell ${victim.client}'s calls apart, so the lab cannot tell why.`,
});

function unknownCause(victim: Hold, { history }: Trial): Cause {
  const cause = { name: "unknown", victim, clauses: () => [] };
  if (history.learned?.excludes !== false)
    return { ...cause, afterword: "The lab cannot see whether each was granted the lock, so it cannot tell why." };
  return {
    ...cause,
    afterword: "Nothing that the lock writes keeps a second client out.",
    fix: () => "Take the lock only if nobody has it, in one step, and enter only if the server says that you did.",
  };
}

/** A call that was let in on what its client held for another call: with no write, or by counting one more hold. */
function sharedGrant(hold: Hold, holds: readonly Hold[], trial: Trial): Cause[] {
  const { client, grant } = hold;
  const own = grant.certain ? grant.marks.find((mark) => mark.type !== "string" && !isRecord(mark)) : undefined;
  const mark = grant.shared ?? own;
  const first = holds.find((other) => other !== hold && mark && other.grant.marks.includes(mark));
  if (!mark || !(first || grant.shared)) return [];
  const [name, what] = isBoundToConnection(mark) ? ["shared-session", "session"] : ["shared-owner", "owner"];
  const clause = (): string =>
    first
      ? `${trial.nameOf(first)} and ${trial.nameOf(hold)}, two calls on one client, shared one ${what}`
      : `${trial.nameOf(hold)} shared one ${what} with another call on ${client}`;
  return [{ name, victim: first ?? hold, clauses: () => [clause()] }];
}

/** Whether the call that released a mark may have written its own value over it first, which is a bug of another kind. */
function wasTakenOver(mark: Mark, victim: Hold, sibling: Stay, { lock, history }: Trial): boolean {
  const [first = 0, second] = mark.writes;
  if (lock.permits > 1 || second === undefined) return false;
  // Where clients time the lease, each renewal is a write too.
  return (
    history.learned?.endedBy === "server" ||
    (first <= Math.min(sibling.start, victim.start) && sibling.end > victim.start)
  );
}

function causeOfLoss(victim: Hold, time: number, isBug: boolean, trial: Trial): Cause | undefined {
  const { client, grant } = victim;
  const name = (): string => trial.nameOf(victim);
  const loss = lossOf(grant, trial, time);
  if (!loss) return undefined;
  const cause = (kind: string, fault: FaultSpan | undefined, clause: () => string): Cause => ({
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
      return cause(
        "closed-connection",
        undefined,
        () => `${client} closed the connection that held ${name() === client ? "its" : `${name()}'s`} lock`,
      );
    if (command.client === client) {
      const sibling = trial
        .callsOf(client, { start: loss.time, end: loss.time })
        .flatMap(({ stay }) => (stay && stay.call !== victim.call && stay.end <= loss.time ? [stay] : []))
        .sort((first, second) => first.start - second.start)[0];
      if (sibling && wasTakenOver(loss.mark, victim, sibling, trial)) return amongCalls(victim);
      if (sibling) {
        const clause = (): string =>
          `${trial.nameOf(sibling)}, another call on the same client, released ${name()}'s lock with ${commandWords(command)}`;
        return cause("sibling-release", undefined, clause);
      }
      return cause(
        "early-release",
        undefined,
        () =>
          `${client} itself removed ${name() === client ? "its" : `${name()}'s`} lock with ${commandWords(command)}`,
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
      fix: () => (kind === "takeover" ? undefined : cureForRemoval(loss.mark, command, trial)),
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
  const whose = (): string => (pause && name() === client ? "its" : `${name()}'s`);
  const ranOut = (): string => `${whose()} ${duration(loss.mark.lease?.ms ?? trial.ttlMs)} lease ran out`;
  if (loss.time <= victim.start) return cause("stale-grant", hindrance, () => `${ranOut()} before its work began`);
  if (isBug && victim.enter.signs)
    return cause("silent-loss", hindrance, () => `${ranOut()} with no sign to ${client}`);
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
  const isRenewing = trial.lock.renews || (loss.mark.renewals.at(-1) ?? 0) > victim.start + trial.ttlMs / 20;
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
  return cause(
    "slow-work",
    undefined,
    () => `${client}'s work outlasted its ${duration(loss.mark.lease?.ms ?? trial.ttlMs)} lease`,
  );
}
