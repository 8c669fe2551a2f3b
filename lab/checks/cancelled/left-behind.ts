import { type Explanation, momentOf } from "../../explain/explanation.js";
import { deedWords, faultClause } from "../../explain/fault-words.js";
import { NOTHING_LEFT } from "../../explain/promises.js";
import { leaver, sender, thrower } from "../../explain/suspects.js";
import { isAliveAt, type Mark } from "../../model/marks.js";
import { graceMs } from "../../model/plan.js";
import { duration, fromBytes } from "../../model/words.js";
import { stalledMs } from "../../trial/stalls.js";
import { type Call, type FaultSpan, type Trial, thrownByLock } from "../../trial/trial.js";
import { excuseAt } from "../blame.js";
import type { Detection } from "../detection.js";
import { quoted } from "../kept-out.js";

/** What runtimes call a cancel: CancelledError, context canceled, AbortError, InterruptedException. */
const TELLS_OF_CANCEL = /cancel|abort|interrupt/i;

/** A try that was under way may take several commands, as when its script must be loaded first. */
const UNDER_WAY_TTLS = 0.3;

/** Whether it threw something else than the cancel. */
function hasFailed(call: Call): boolean {
  const error = thrownByLock(call);
  return error !== undefined && !TELLS_OF_CANCEL.test(error);
}

/**
 * For a cancelled call that left this mark, with no other fault. A lock that stops when it is told to, and says so,
 * may leave a lease to run out. One whose release says anything else has left its caller no way to know.
 */
export function leftByCancel(call: Call, mark: Mark, time: number, trial: Trial): Detection[] {
  const { cancel } = call;
  // What never ends is for `stuck` to tell of.
  if (!cancel || !mark.end) return [];
  const found = (blame: Detection["blame"], cause: string, how: string): Detection[] => [
    { check: "unreleased", blame, cause, time, explain: () => explanation(call, cancel, mark, how, trial) },
  ];
  if (mark.renewals.some((at) => at > time) && mark.end.by === "expiry")
    return found("bug", "leaked-renewal", "went on renewing");
  if (call.entered && hasFailed(call)) return found("bug", "cancelled-release", "failed, and left");
  // An error of the work's own may hide that of the release.
  const isSilent = call.entered && call.returned?.error === undefined;
  return isSilent ? found("bug", "cancelled-release", "reported no error, and left") : found("limit", "cancel", "left");
}

/** A cancelled call had settled, and only later did it take the lock, which it kept. */
export function takenAfterCancel(call: Call, trial: Trial): Detection[] {
  const { client, cancel, returned } = call;
  if (!cancel || !returned || (call.stay && call.stay.start <= returned.time)) return [];
  if (trial.faultsTouching(client).length > 0) return [];
  const settled = (since: number): number => {
    const end = since + graceMs(trial, trial.history.roundTripMs);
    return end + stalledMs(trial, { start: call.began.time, end }, client);
  };
  const mark = trial
    .lockMarksOf(client, { start: returned.time, end: Infinity })
    .find(
      (one) =>
        one.origin.time > settled(returned.time) + trial.ttlMs * UNDER_WAY_TTLS &&
        isAliveAt(one, settled(one.origin.time)) &&
        trial.partOf(one)?.release !== "none",
    );
  if (!mark?.end) return [];
  const time = settled(mark.origin.time);
  const isAlone = trial.callsOf(client, { start: call.began.time, end: time }).every((other) => other === call);
  if (!isAlone || time > trial.history.endTime || excuseAt(trial, time)) return [];
  const explain = (): Explanation => ({
    ...explanation(call, cancel, mark, `had settled ${duration(mark.origin.time - call.end)} before it wrote`, trial),
    suspect: sender(mark.origin, "the command that it sent after it had settled", trial),
  });
  return [{ check: "unreleased", blame: "bug", cause: "cancelled-waiter", time, explain }];
}

function explanation(call: Call, cancel: FaultSpan, mark: Mark, how: string, trial: Trial): Explanation {
  const { client } = call;
  const key = fromBytes(mark.key);
  const effect = trial.lock.permits > 1 ? "took up a permit" : "kept others out";
  const lasting = duration((mark.end?.time ?? trial.history.endTime) - Math.max(call.end, mark.origin.time));
  return {
    summary: `${faultClause(cancel, trial.lock.nodes)}. The call ${how} ${key}, which ${effect} for ${lasting}.${quoted(call)}`,
    promise: NOTHING_LEFT,
    climax: { text: `${client}'s key ${key} is still there` },
    suspect: (hasFailed(call) ? thrower(client, call.end, trial) : undefined) ?? leaver(mark, call, trial),
    asides: [momentOf(mark.origin, deedWords(mark.origin))],
    clients: [client],
    since: call.began.time,
  };
}
