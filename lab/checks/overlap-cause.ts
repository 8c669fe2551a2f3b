import { majorityOf } from "../model/lock.js";
import { isAliveAt, isBoundToConnection } from "../model/marks.js";
import { duration, listed } from "../model/words.js";
import { type Hold, TRUSTED_SHARE } from "./claims.js";
import { commandWords, faultClause } from "./fault-words.js";
import { isRemovedBy, isReplaced, lossOf, nodesOf } from "./grants.js";
import { intersects } from "./spans.js";
import type { FaultSpan, Trial } from "./trial.js";

/** Why there was room for one holder too many. */
export interface Cause {
  name: string;
  /** The holder who was inside without the lock. */
  victim: Hold;
  /** The client whose command took the lock away. */
  remover?: string;
  /** Clauses in the past tense, in order. */
  clauses(): string[];
}

/** Whether, on a single server, a holder gave up all that it had there while it was still inside. */
export function releasedWhileInside(hold: Hold, trial: Trial, time: number): boolean {
  const loss = lossOf(hold.grant, trial, time);
  if (trial.lock.nodes > 1 || !loss || loss.time <= hold.start || !isRemovedBy(loss.mark, hold.client)) return false;
  return !trial.leasesOf(hold.client, { start: loss.time, end: loss.time }).some((mark) => isAliveAt(mark, loss.time));
}

/** Reads from the history why `entrant` could join those `inside`. */
export function causeOfOverlap(inside: readonly Hold[], entrant: Hold, isBug: boolean, trial: Trial): Cause {
  // One that let go from inside is the cause, whatever else befell the entrant.
  const leavers = isBug ? inside.filter((hold) => releasedWhileInside(hold, trial, entrant.start)) : [];
  for (const victim of [...leavers, entrant, ...inside]) {
    const cause = causeOfLoss(victim, entrant.start, isBug, trial);
    if (cause) return cause;
  }
  const { nodes } = trial.lock;
  const short = [entrant, ...inside].find(({ grant }) => nodesOf(grant.marks).length < majorityOf(nodes));
  if (short) {
    const granting = nodesOf(short.grant.marks).length;
    const servers = granting === 0 ? "no server" : `only ${granting} of ${nodes} servers`;
    return {
      name: granting === 0 ? "no-grant" : "no-quorum",
      victim: short,
      clauses: () => [`${servers} had granted ${trial.nameOf(short)} a lease`],
    };
  }
  const granted = (hold: Hold): string =>
    trial.nameOf(hold) +
    (trial.lock.nodes === 1 ? "" : ` (on ${nodesOf(hold.grant.marks).length} of ${trial.lock.nodes})`);
  return {
    name: "double-grant",
    victim: inside[0] ?? entrant,
    clauses: () => [`the lock was granted to ${listed([...inside, entrant].map(granted))} at once`],
  };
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

  // Where a mark may be another call's, its removal explains a bug, and is no reason to doubt a careful release.
  if (loss.by === "command" && (isBug || grant.certain)) {
    const { command } = loss;
    if (command.client === client) {
      const sibling = trial
        .callsOf(client, { start: loss.time, end: loss.time })
        .flatMap(({ stay }) => (stay && stay.call !== victim.call && stay.end <= loss.time ? [stay] : []))
        .sort((first, second) => first.start - second.start)[0];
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
    // A lease that is kept as a timestamp runs out when another client sweeps it away.
    const lastRenewal = loss.mark.renewals.at(-1) ?? 0;
    if (loss.time - lastRenewal < TRUSTED_SHARE * trial.ttlMs) {
      const [kind, verb] = isReplaced(loss.mark) ? ["takeover", "replaced"] : ["foreign-release", "removed"];
      return cause(kind, undefined, () => `${command.client} ${verb} ${name()}'s lock with ${commandWords(command)}`);
    }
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
  const isRenewing = trial.lock.renews || (loss.mark.renewals.at(-1) ?? 0) > victim.start;
  const pausedMs = trial
    .pausesOf(client)
    .filter((span) => intersects(span, victim))
    .reduce((sum, { start, end }) => sum + end - start, 0);
  const wouldOutlast = !isRenewing && victim.end - victim.start - pausedMs >= trial.ttlMs;
  if (hindrance && !wouldOutlast) return cause(pause ? "pause" : "network", hindrance, ranOut);
  return cause(
    "slow-work",
    undefined,
    () => `${client}'s work outlasted its ${duration(loss.mark.lease?.ms ?? trial.ttlMs)} lease`,
  );
}
