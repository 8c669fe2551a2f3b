import { faultClause } from "../../explain/fault-words.js";
import { lastRequestOf, suspect, thrower } from "../../explain/suspects.js";
import { isAliveAt, type Mark } from "../../model/marks.js";
import { graceMs } from "../../model/plan.js";
import { stalledMs } from "../../trial/stalls.js";
import { type Call, keysOf, type Trial } from "../../trial/trial.js";
import type { Check } from "../detection.js";
import { quoted } from "../kept-out.js";

/** With no fault but cancels, another client had the lock and freed it, and the one that was cancelled was then refused. */
export const unfitAfterCancel: Check = (trial) => {
  const { faults, calls, lock } = trial;
  if (faults.length === 0 || !faults.every(({ cancelled }) => cancelled)) return [];
  if (!lock.releases || !trial.history.learned || trial.crashes.length > 0) return [];
  return calls.flatMap((call) => {
    const { client } = call;
    if (call.entered || call.cancel || !call.returned) return [];
    const cancelled = calls.findLast((one) => one.client === client && one.cancel && one.end <= call.began.time);
    const rival = cancelled?.cancel && rivalBefore(call, trial);
    if (!cancelled?.cancel || !rival) return [];
    const { cancel } = cancelled;
    return {
      check: "unavailable",
      blame: "bug",
      cause: "after-cancel",
      time: call.end,
      explain: () => ({
        summary: `${faultClause(cancel, lock.nodes)}, and a later call of ${client}'s failed on a free lock, which ${rival.client} had just had.${quoted(call)}`,
        promise: "A cancelled call leaves its client fit for the next.",
        climax: { client, text: "does not get the lock, which nobody else wants" },
        suspect:
          thrower(client, call.end, trial) ??
          suspect(
            lastRequestOf(call, call.end, trial) ?? lastRequestOf(cancelled, call.end, trial),
            `${client}'s last command`,
          ),
        clients: [client, rival.client],
        since: cancelled.began.time,
      }),
    };
  });
};

/** The call just before this one, if it shows that the lock could be had, and left it free. */
function rivalBefore(call: Call, trial: Trial): Call | undefined {
  const others = trial.calls.filter((one) => one !== call && one.began.time <= call.end);
  const rival = others.findLast(({ stay }) => stay);
  if (!rival?.stay || rival.client === call.client || rival.cancel || rival.returned?.error !== undefined)
    return undefined;
  const { start } = rival.stay;
  const freeAt = call.began.time - graceMs(trial, trial.history.roundTripMs);
  if (rival.end > freeAt || others.some((one) => one !== rival && one.end > start)) return undefined;
  if (!keysOf(call).every((key) => keysOf(rival).includes(key))) return undefined;
  // A service may hold a lock back for a while after its lease has run out.
  const mayBlock = (mark: Mark): boolean =>
    trial.mayBeLock(mark) &&
    trial.partOf(mark)?.release !== "none" &&
    mark.origin.time < call.began.time &&
    (isAliveAt(mark, freeAt) || (mark.end?.by === "expiry" && mark.end.time > start));
  return trial.marks.some(mayBlock) || stalledMs(trial, { start: rival.end, end: call.end }) > 0 ? undefined : rival;
}
