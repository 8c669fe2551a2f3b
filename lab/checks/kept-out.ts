import { NOTHING_LEFT } from "../explain/promises.js";
import { isRetryOf } from "../explain/resends.js";
import { sender, thrower } from "../explain/suspects.js";
import { TRUSTED_SHARE } from "../model/marks.js";
import { duration, shortened } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isUnknownCommand } from "../trial/commands.js";
import { lossOf } from "../trial/grants.js";
import { stalledMs } from "../trial/stalls.js";
import { type Call, type Trial, thrownByLock } from "../trial/trial.js";
import type { Detection } from "./detection.js";

/** What a call threw, as a sentence to add. */
export const quoted = (call: Call | undefined): string => {
  const error = call && thrownByLock(call);
  return error === undefined ? "" : ` ${call?.client}'s call threw: "${shortened(error, 300)}"`;
};

/** With no fault and every call settled, the lab's fresh client did not get in at once, whatever stood in its way. */
export function keptOut(trial: Trial, holds: readonly Hold[]): Detection[] {
  const { calls, history, ttlMs } = trial;
  const probe = calls.find(({ began }) => began.probe);
  if (!probe || !history.learned || trial.faults.length > 0 || trial.crashes.length > 0) return [];
  const before = calls.filter(({ began }) => !began.probe);
  // A service may hold a lock back for a while after its lease has run out.
  const hasLapsed = (hold: Hold): boolean =>
    hold.grant.marks.length > 0
      ? lossOf(hold.grant, trial, hold.end) !== undefined
      : !trial.lock.renews && hold.end - hold.grant.time > TRUSTED_SHARE * (history.learned?.leaseMs ?? Infinity);
  if (before.some(({ returned }) => !returned) || holds.some(hasLapsed)) return [];
  const sent = trial.commandsOf(probe.client, { start: probe.began.time, end: probe.stay?.start ?? probe.end });
  const [asked] = sent;
  if (!asked) return [];
  const time = probe.stay ? asked.time + 3 * history.learned.acquireMs + ttlMs / 10 : probe.end;
  if (probe.stay ? probe.stay.start <= time : !probe.returned) return [];
  // A client that is only slow to ask has not been kept out. One that was refused asks again.
  if (
    probe.stay &&
    !sent.some((later) => later.time > time && sent.some((one) => one.time <= time && isRetryOf(one, later)))
  )
    return [];
  if (stalledMs(trial, { start: time - ttlMs, end: time }) > 0) return [];
  const lacking = (call: Call): boolean =>
    trial.commandsOf(call.client, { start: call.began.time, end: call.end }).some(isUnknownCommand);
  if (before.some(lacking)) return [];
  const waitMs = (probe.stay?.start ?? probe.end) - probe.began.time;
  const lasting = probe.stay ? ` for ${duration(waitMs)}` : "";
  const failed = before.findLast((call) => call.entered && thrownByLock(call) !== undefined);
  return [
    {
      check: "unreleased",
      blame: "bug",
      cause: "unknown",
      time,
      explain: () => ({
        summary: `With no fault, every call had settled, and a fresh client was still kept out${lasting}.${quoted(failed)}`,
        promise: NOTHING_LEFT,
        climax: { client: probe.client, text: "does not get the lock, which nobody is using" },
        suspect:
          (failed && thrower(failed.client, failed.end, trial)) ?? sender(asked, "the command that was refused", trial),
        clients: [...new Set(calls.map(({ client }) => client))],
        since: 0,
      }),
    },
  ];
}
