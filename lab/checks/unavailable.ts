import { serversIn } from "../explain/fault-words.js";
import { standstill } from "../explain/suspects.js";
import { majorityOf } from "../model/lock.js";
import { isAliveAt } from "../model/marks.js";
import { patienceMs } from "../model/plan.js";
import { duration } from "../model/words.js";
import { intersects } from "../trial/spans.js";
import { bugUnlessExcused } from "./blame.js";
import type { Check } from "./detection.js";

/** Only a minority of the servers was down and the lock was free, yet a fresh client was refused for 3 TTLs. */
export const unavailable: Check = (trial) => {
  const outages = trial.faults.filter(({ fault }) => fault.kind === "server-down");
  if (outages.length === 0) return [];
  return [...trial.callsByClient()].flatMap(([client, calls]) => {
    const start = calls[0]?.began.time ?? 0;
    const window = { start, end: start + patienceMs(trial.history.plan) };
    const asked = calls.filter(({ began }) => began.time <= window.end);
    const down = [...new Set(outages.filter((span) => intersects(span, window)).flatMap(({ nodes }) => nodes))].sort();

    const isMinorityDown =
      outages.some((span) => span.start <= start && span.end >= window.end) &&
      trial.lock.nodes - down.length >= majorityOf(trial.lock.nodes) &&
      trial.faults.every((span) => span.start > window.end || (outages.includes(span) && span.end >= window.end)) &&
      !trial.stalls.some((stall) => intersects(stall, window) && stall.end - stall.start > trial.ttlMs / 10);
    const isFree = (): boolean =>
      !trial.calls.some(
        (call) => call.client !== client && intersects({ start: call.began.time, end: call.end }, window),
      ) &&
      !trial.marks.some(
        (mark) =>
          mark.writer !== client &&
          trial.mayBeLock(mark) &&
          (mark.writes[0] ?? 0) < window.end &&
          isAliveAt(mark, start),
      );
    const isRefused =
      asked.every((call, index) => call.began.time >= (asked[index - 1]?.end ?? 0)) &&
      (asked.at(-1)?.end ?? 0) >= window.end - trial.ttlMs / 10 &&
      !asked.some(({ stay }) => stay && stay.start <= window.end);
    // On a busy machine, a short timeout can end each handshake with the servers that are up.
    const mayBeStarved = (): boolean =>
      trial.stalls.some((stall) => intersects(stall, window)) && trial.commandsOf(client, window).length === 0;
    if (!isMinorityDown || !isRefused || !isFree() || mayBeStarved()) return [];

    const servers = serversIn(down, trial.lock.nodes);
    return [
      {
        ...bugUnlessExcused(trial, "unavailable", "minority-down", window.end),
        explain: () => ({
          summary: `With only ${servers} of ${trial.lock.nodes} down and the lock free, ${client} could not get it for ${duration(window.end - start)}.`,
          promise: "A majority of the servers is enough to grant the lock.",
          climax: { client, text: "still does not have the lock, which nobody else wants" },
          suspect: asked[0] && standstill(asked.at(-1) ?? asked[0], window, trial),
          clients: [client],
          since: start,
        }),
      },
    ];
  });
};
