import { momentOf, type StoryMoment } from "../explain/explanation.js";
import { deedWords, faultClause } from "../explain/fault-words.js";
import { commandsOfCall, standstill } from "../explain/suspects.js";
import { majorityOf } from "../model/lock.js";
import { hangLimitMs } from "../model/plan.js";
import { capitalised, duration } from "../model/words.js";
import { addTo, type Span } from "../trial/spans.js";
import { stalledMs } from "../trial/stalls.js";
import type { Call, Trial } from "../trial/trial.js";
import { bugUnlessExcused } from "./blame.js";
import type { Check, Detection } from "./detection.js";

/** A call was pending outside `work` for longer than any timeout explains, with a majority of its servers in reach. */
export const hang: Check = (trial) => {
  let busy: Map<string, Span[]> | undefined;
  return trial.calls.flatMap((call) => {
    // A stall of the machine only adds to the limit. If it restarted the wait, no busy machine would ever see a hang.
    const limitMs =
      hangLimitMs(trial.history.plan) + stalledMs(trial, { start: call.began.time, end: call.end }, call.client);
    if (call.end - call.began.time < limitMs) return [];
    const { stay } = call;
    const pauses = trial.faultsOn(call.client).filter(({ fault }) => fault.kind === "pause");
    const excuses = [...pauses, ...outages(call, trial)];
    // A lock with no timeout may wait its turn for as long as others are inside.
    busy ??= busyTimes(trial);
    const turns = busy.get(call.key) ?? [];
    const acquiring = firstGap(
      { start: call.began.time, end: stay?.start ?? call.end },
      [...excuses, ...turns],
      limitMs,
    );
    if (acquiring !== undefined) return [detection(call, "acquire", acquiring + limitMs, trial)];
    const releasing = stay && firstGap({ start: stay.end, end: call.end }, excuses, limitMs);
    return releasing === undefined ? [] : [detection(call, "release", releasing + limitMs, trial)];
  });
};

/** When each key had someone inside. Stays are joined across any gap that is too short for a hang. */
function busyTimes({ stays, history }: Trial): Map<string, Span[]> {
  const times = new Map<string, Span[]>();
  for (const { call, start, end } of stays) {
    const last = times.get(call.key)?.at(-1);
    if (last && start - last.end < hangLimitMs(history.plan)) last.end = Math.max(last.end, end);
    else addTo(times, call.key, { start, end });
  }
  return times;
}

/** The times when faults kept the client from a majority of the servers. */
function outages({ client }: Call, trial: Trial): Span[] {
  const lasting = trial.faultsTouching(client).filter(({ nodes, start, end }) => nodes.length > 0 && end > start);
  const edges = lasting.flatMap(({ start, end }) => [start, end]).sort((first, second) => first - second);
  return edges.flatMap((start, index) => {
    const faulty = new Set(
      lasting.filter((span) => span.start <= start && start < span.end).flatMap(({ nodes }) => nodes),
    );
    const isOutage = trial.lock.nodes - faulty.size < majorityOf(trial.lock.nodes);
    return isOutage ? [{ start, end: edges[index + 1] ?? start }] : [];
  });
}

/** The start of the first stretch of `lengthMs` within `whole` that no excuse touches. */
function firstGap(whole: Span, excuses: readonly Span[], lengthMs: number): number | undefined {
  let from = whole.start;
  for (const { start, end } of excuses.toSorted((first, second) => first.start - second.start)) {
    if (start - from >= lengthMs) break;
    from = Math.max(from, end);
  }
  return whole.end - from >= lengthMs ? from : undefined;
}

/** What a waiter may have been counting on to wake it. */
function lastRelease({ key }: Call, time: number, trial: Trial): StoryMoment[] {
  const stay = trial.stays.findLast(({ call, end }) => call.key === key && end < time);
  const command = stay && commandsOfCall(stay.call, { start: stay.end, end: stay.call.end }, trial).at(-1);
  return command ? [momentOf(command, deedWords(command))] : [];
}

function detection(call: Call, phase: "acquire" | "release", time: number, trial: Trial): Detection {
  const { client } = call;
  return {
    ...bugUnlessExcused(trial, "hang", `pending-${phase}`, time),
    explain() {
      const limit = duration(hangLimitMs(trial.history.plan));
      const fault = trial.faults.findLast(({ start }) => start < time);
      const what = `${client}'s ${phase} was still pending after ${limit}, though ${trial.lock.nodes > 1 ? "a majority of its servers" : "its server"} could be reached.`;
      const suspect = standstill(call, { start: time - hangLimitMs(trial.history.plan), end: time }, trial);
      return {
        suspect,
        asides: phase === "acquire" ? lastRelease(call, time, trial) : [],
        summary: capitalised(fault ? `${faultClause(fault, trial.lock.nodes)}, and ${what}` : what),
        promise: `A call waits up to ${duration(trial.history.plan.waitMs)}, then gives up.`,
        climax: { client, text: `is still waiting for its ${phase} to settle`, event: suspect?.event },
        clients: trial.history.plan.clients.map(({ name }) => name),
        since: 0,
      };
    },
  };
}
