import { durationOf } from "./faults.js";
import { sum } from "./numbers.js";
import type { Plan, Task } from "./plan.js";
import type { Trigger } from "./trigger.js";

/** Beyond this a trial is a runaway, and its history would only fill memory. */
export const MAX_TRIAL_EVENTS = 500_000;

/** More than these would be stopped as a runaway: a call is at least two events, and a TTL of work is 20 timers. */
const MAX_CALLS = MAX_TRIAL_EVENTS / 2;
const MAX_WORK_TTLS = 250_000;
/** Judging takes time with the square of those that are inside together. */
const MAX_TASKS = 2000;

const HOUR_MS = 3_600_000;
export const WEEK_MS = 7 * 24 * HOUR_MS;

function earliestMs(trigger: Trigger | undefined): number {
  if (trigger?.on === "time") return trigger.atMs;
  return Math.min(trigger?.plusMs ?? 0, trigger?.orAtMs ?? Number.POSITIVE_INFINITY);
}

const endMsOf = ({ start, rounds = 1, holdMs, restMs = 0 }: Task): number =>
  earliestMs(start) + rounds * holdMs + (rounds - 1) * restMs;

/** The first total by which a plan is too large to run and judge in seconds. How long its calls wait is the lock's doing. */
export function excessOf({ clients, faults, ttlMs }: Plan): string | undefined {
  const tasks = clients.flatMap((client) => client.tasks);
  const ends = [...tasks.map(endMsOf), ...faults.map((fault) => earliestMs(fault.when) + durationOf(fault))];
  const totals: [total: number, limit: number, what: string][] = [
    [tasks.length, MAX_TASKS, "tasks"],
    [sum(tasks.map(({ rounds = 1, innerKey }) => (innerKey === undefined ? rounds : 2 * rounds))), MAX_CALLS, "calls"],
    [sum(tasks.map(({ rounds = 1, holdMs }) => rounds * holdMs)) / ttlMs, MAX_WORK_TTLS, "TTLs of work"],
    [Math.max(...ends) / HOUR_MS, WEEK_MS / HOUR_MS, "hours from its start to its end"],
  ];
  const [total, limit, what] = totals.find(([total, limit]) => total > limit) ?? [];
  if (total === undefined) return undefined;
  return `it has ${Math.ceil(total).toLocaleString("en-US")} ${what}, and the limit is ${limit?.toLocaleString("en-US")}`;
}
