import { TRUSTED_SHARE } from "../model/marks.js";
import { type Grant, grantFinder, lossOf } from "./grants.js";
import { firstFatalStall, stalledMs } from "./stalls.js";
import { isCancelledAcquiring, type Stay, type Trial } from "./trial.js";

/** A stay, with what the servers gave it and what its lock told it. */
export interface Hold extends Stay {
  grant: Grant;
  /** Until when the lock let it believe that it held the lock. Before `start` if it never did. */
  claimEnd: number;
  /** It was let in on a lease that its lock had had every chance to know was over. */
  isKnownStale: boolean;
}

export function holdsOf(trial: Trial): Hold[] {
  const grantOf = grantFinder(trial);
  return trial.stays.map((stay) => {
    const grant = grantOf(stay);
    // To let it in is a claim too, which a sign that comes with the entry does not take back.
    const isKnownStale = couldKnowItWasOver(stay, grant, trial);
    const claimEnd = isKnownStale
      ? Infinity
      : stay.enter.signs
        ? lastGoodLook(stay, trial)
        : impliedClaimEnd(stay, grant, trial);
    return { grant, claimEnd: Math.min(claimEnd, stay.end), isKnownStale, ...stay };
  });
}

function lastGoodLook({ looks, client, call }: Stay, trial: Trial): number {
  const pauses = trial.pausesOf(client);
  const { roundTripMs } = trial.history;
  let claimEnd = -Infinity;
  let previous = call.began.time;
  for (const { time, good } of looks) {
    if (!good) break;
    // Just after a pause the lock's overdue timers have not run, nor has it heard from its servers.
    const isStale = pauses.some(({ start, end }) => start < time && (previous < end || time <= end + roundTripMs));
    if (!isStale) claimEnd = time;
    previous = time;
  }
  return claimEnd;
}

function impliedClaimEnd({ client, call }: Stay, grant: Grant, trial: Trial): number {
  const firstLeaseEnd = grant.time + TRUSTED_SHARE * trial.ttlMs;
  if (!trial.lock.renews && !trial.lastsWhileConnected) return firstLeaseEnd;
  // Its caller has said that it no longer wants the lock, so a lock may stop renewing it.
  if (isCancelledAcquiring(call)) return firstLeaseEnd;
  // With one server, a grant shows that earlier faults are over. With several, a link may still be reconnecting.
  const since = trial.lock.nodes === 1 ? grant.time : -Infinity;
  const touching = trial.faultsTouching(client).filter(({ end }) => end >= since);
  const forgiven = touching.find(({ fault }) => fault.kind === "error-reply");
  const faults = touching.filter((span) => span !== forgiven).map(({ start }) => start);
  return Math.max(firstLeaseEnd, Math.min(...faults, firstFatalStall(trial, client, grant.time, forgiven ? 1 : 0)));
}

/** Its lease ended, it then heard from its servers, and it ran undisturbed for a tenth of a TTL before it entered. */
function couldKnowItWasOver({ client, call, start }: Stay, grant: Grant, trial: Trial): boolean {
  const loss = grant.certain ? lossOf(grant, trial, start) : undefined;
  if (loss?.by !== "expiry") return false;
  const faults = trial.faultsTouching(client).filter((span) => span.start <= start && span.end >= call.began.time);
  const commands = trial.commandsOf(client, {
    start: Math.max(loss.time, ...faults.map(({ end }) => end)),
    end: start,
  });
  // A client may still be waiting to reconnect to a server whose fault is over.
  const servers = new Set([loss.mark.node, ...faults.flatMap(({ nodes }) => nodes)]);
  const heardAt = Math.max(...[...servers].map((node) => commands.find((one) => one.node === node)?.time ?? Infinity));
  return (
    heardAt < start && start - heardAt - stalledMs(trial, { start: heardAt, end: start }, client) >= trial.ttlMs / 10
  );
}
