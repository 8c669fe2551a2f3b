import { momentOf } from "../explain/explanation.js";
import { commandWords, deedWords } from "../explain/fault-words.js";
import { nameOf } from "../explain/holder-names.js";
import { codeEventsOf, lastWord, sender, suspect } from "../explain/suspects.js";
import type { CodeEvent } from "../model/source.js";
import { duration } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isOn } from "../trial/commands.js";
import { lossOf } from "../trial/grants.js";
import { firstFatalStall, stalledMs } from "../trial/stalls.js";
import { isCancelledAcquiring, type Trial } from "../trial/trial.js";
import type { Check, Detection } from "./detection.js";

/** With no fault but the cancelling of other calls, a lock that renews told its holder that it was lost, or lost it. */
export const needlessLoss: Check = (trial, holds) => {
  if (!trial.lock.renews) return [];
  const firstFault = trial.faults.find(({ cancelled }) => !cancelled)?.start ?? Infinity;
  return holds.flatMap((hold) => {
    if (hold.start >= firstFault || isCancelledAcquiring(hold.call)) return [];
    const toldAt = hold.looks.find(({ good }) => !good)?.time ?? Infinity;
    const loss = lossOf(hold.grant, trial, Math.min(toldAt, hold.end));
    // A lock that a command took away is another check's to tell of, and so is one that was over before the work.
    if (loss && (loss.by !== "expiry" || loss.time <= hold.start)) return [];
    const time = loss?.time ?? toldAt;
    if (time >= firstFault || isStallsDoing(hold, time, loss !== undefined, trial)) return [];
    return [detection(hold, time, loss !== undefined, trial)];
  });
};

function isStallsDoing({ client, grant }: Hold, time: number, hasExpired: boolean, trial: Trial): boolean {
  if (hasExpired) return firstFatalStall(trial, client, Math.max(grant.time, time - trial.ttlMs), 0) <= time;
  // A lock may give up on a renewal after a time of its own, which the lab does not know.
  return stalledMs(trial, { start: time - trial.ttlMs, end: time }, client) > 0;
}

function diagnose({ client, call, grant, start }: Hold, time: number, hasExpired: boolean, trial: Trial) {
  if (grant.marks.length === 0) return { cause: "unknown", clause: "" };
  const renewedAt = Math.max(...grant.marks.map(({ renewals }) => renewals.findLast((at) => at <= time) ?? 0));
  const since = Math.max(start, renewedAt) + trial.history.roundTripMs;
  const keys = [call.key, ...grant.marks.map(({ key }) => key)];
  const sent = trial.commandsOf(client, { start: since, end: time });
  const isOnlyCall = trial.callsOf(client, { start: since, end: time }).length <= 1;
  const failed = sent.find((command) => isOn(command, keys));
  if (failed && isOnlyCall)
    return { cause: "failed-renewal", clause: `: ${commandWords(failed)} renewed nothing`, failed };
  const leftMs = renewedAt + (grant.marks[0]?.lease?.ms ?? trial.ttlMs) - time;
  if (!hasExpired && !failed && leftMs > trial.ttlMs / 4)
    return { cause: "false-alarm", clause: `, though ${duration(leftMs)} of its lease were left` };
  if (failed || (sent.length > 0 && !sent.some(({ changes }) => changes.length > 0)))
    return { cause: "unknown", clause: "" };
  return renewedAt > start + trial.history.roundTripMs
    ? { cause: "late-renewal", clause: `: nothing had renewed it for ${duration(time - renewedAt)}` }
    : { cause: "no-renewal", clause: ": nothing had renewed it" };
}

function detection(hold: Hold, time: number, hasExpired: boolean, trial: Trial): Detection {
  const { cause, clause, failed } = diagnose(hold, time, hasExpired, trial);
  return {
    check: "needless-loss",
    blame: "bug",
    cause,
    time,
    explain() {
      const name = nameOf(hold, trial);
      const what = hasExpired ? `${name}'s lease ran out` : `${name} was told that its lock was lost`;
      const cancel = trial.faultsOn(hold.client).findLast(({ start }) => start <= time);
      const after = cancel
        ? `After another call of ${hold.client}'s was cancelled`
        : `With no fault${trial.faults.some(({ start }) => start <= time) ? ` on ${hold.client}` : ""}`;
      const isAlarm = (event: CodeEvent): boolean =>
        !hasExpired && Math.abs(event.time - time) <= trial.history.roundTripMs;
      return {
        suspect:
          sender(failed, "the command that renewed nothing", trial) ??
          suspect(codeEventsOf(hold.client, "abort", trial).find(isAlarm), `where ${name}'s signal was aborted`) ??
          lastWord(hold, time, trial),
        summary: `${after}, ${what} ${duration(time - hold.start)} into its work${clause}.`,
        promise: "A lock that renews keeps its lease for as long as nothing goes wrong.",
        climax: { client: name, text: hasExpired ? "works on with no lease" : "is told that the lock is lost" },
        asides: failed ? [momentOf(failed, deedWords(failed))] : [],
        clients: [hold.client],
        since: hold.grant.time,
      };
    },
  };
}
