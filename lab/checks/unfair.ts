import { wayIn } from "../explain/suspects.js";
import { duration } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { intersects, SpanIndex } from "../trial/spans.js";
import { stalledMs } from "../trial/stalls.js";
import type { Call, Trial } from "../trial/trial.js";
import { bugUnlessExcused } from "./blame.js";
import type { Check, Detection } from "./detection.js";

/** A lock that declares `fair` let a later waiter go first. */
export const unfair: Check = (trial, holds) => {
  // With several permits, two waiters can both be next.
  if (!trial.lock.fair || trial.lock.permits > 1) return [];
  const waits = new SpanIndex(trial.calls, (call) => ({
    group: call.key,
    start: call.began.time,
    end: waitEndOf(call),
  }));
  return holds.flatMap((hold) => {
    // Those that had begun to wait when it asked, and had not stopped when it entered.
    const waiters = waits.touching(hold.call.key, { start: hold.start, end: hold.call.began.time });
    const passed = waiters.find((waiter) => wasPassed(waiter, hold, trial));
    return passed ? [detection(passed, hold, trial)] : [];
  });
};

const waitEndOf = ({ stay, end }: Call): number => stay?.start ?? end;

function wasPassed(waiter: Call, { call, start }: Hold, trial: Trial): boolean {
  const { roundTripMs } = trial.history;
  if (waiter.began.time >= call.began.time || waitEndOf(waiter) <= start + roundTripMs) return false;
  // A waiter that was hindered may have come late to the queue, or have been taken for dead.
  const wait = { start: waiter.began.time, end: start + roundTripMs };
  if (trial.faultsTouching(waiter.client).some((span) => intersects(span, wait))) return false;
  if (waiter.cancel && intersects(waiter.cancel, wait)) return false;
  const isLate = stalledMs(trial, { start: wait.start, end: call.began.time }) > 0;
  if (isLate || stalledMs(trial, wait) > trial.ttlMs / 10) return false;
  const [asked] = trial.commandsOf(waiter.client, { start: wait.start, end: call.began.time });
  // Its place in the queue may come only after commands that prepare the way, such as one that makes a parent node.
  const places = trial.lockMarksOf(waiter.client, wait).map(({ writes: [time = 0] }) => time);
  const ownPlaces = places.filter((time) => time >= wait.start && time < start);
  const queuedAt = ownPlaces.length > 0 ? Math.min(...ownPlaces) : asked?.time;
  return queuedAt !== undefined && queuedAt + 2 * roundTripMs < call.began.time;
}

function detection(waiter: Call, hold: Hold, trial: Trial): Detection {
  return {
    ...bugUnlessExcused(trial, "unfair", "queue-jump", hold.start),
    explain: () => ({
      summary: `${hold.client} got the lock ahead of ${waiter.client}, which had asked ${duration(hold.call.began.time - waiter.began.time)} sooner and was still waiting.`,
      promise: "The lock says that it is fair: waiters are served in the order in which they came.",
      climax: { client: hold.client, text: `enters while ${waiter.client} is still waiting` },
      suspect: wayIn(hold, false, trial),
      clients: [waiter.client, hold.client],
      since: waiter.began.time,
    }),
  };
}
