import { sender, wayIn } from "../../explain/suspects.js";
import { graceMs } from "../../model/plan.js";
import { duration } from "../../model/words.js";
import { stalledMs } from "../../trial/stalls.js";
import { isCancelledAcquiring } from "../../trial/trial.js";
import type { Check } from "../detection.js";

/**
 * Half a TTL after its acquire was cancelled, a call with no other fault went on asking, or entered. That harms nobody,
 * and some waits are made so on purpose.
 */
export const ignoredCancel: Check = (trial, holds) =>
  trial.calls.flatMap((call) => {
    const { client, cancel, stay } = call;
    if (!cancel || !isCancelledAcquiring(call) || trial.faultsTouching(client).length > 0) return [];
    const waiting = { start: cancel.start, end: Math.min(stay?.start ?? Infinity, call.end) };
    const lostMs = stalledMs(trial, waiting, client);
    const since = waiting.start + trial.ttlMs / 2 + lostMs;
    if (waiting.end <= since) return [];
    // One that only sleeps on, and then undoes what it did, has heard. So its last commands do not count.
    const until = waiting.end - graceMs(trial, trial.history.roundTripMs) - lostMs;
    const isAlone = trial.callsOf(client, waiting).every((other) => other === call);
    const [asked] = isAlone && until > since ? trial.commandsOf(client, { start: since, end: until }) : [];
    const hold = holds.find((one) => one.call === call && one.start <= call.end);
    const time = hold?.start ?? asked?.time;
    if (time === undefined) return [];
    const later = duration(time - cancel.start);
    return {
      check: "hang",
      blame: "limit",
      cause: "ignored-cancel",
      time,
      explain: () => ({
        summary: `${client}'s acquire was cancelled, and ${later} later it ${hold ? "began the work" : "was still asking for the lock"}.`,
        promise: "A call that is cancelled stops waiting for the lock.",
        climax: {
          client,
          text: hold ? "enters, though it was cancelled" : "is still asking",
          ...(!hold && { command: asked }),
        },
        suspect: hold ? wayIn(hold, false, trial) : sender(asked, `the command that ${client} kept sending`, trial),
        clients: [client],
        since: call.began.time,
      }),
    };
  });
