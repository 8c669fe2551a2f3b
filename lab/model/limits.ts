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
const WEEK_HOURS = 7 * 24;

/** The longest TTL that a user, or the lab of its own accord, gives a lock. */
export const LONGEST_GIVEN_TTL_MS = HOUR_MS;

/** Far beyond what `--ttl` takes, since plans are scaled to the lease of a lock that ignores the TTL. */
export const MAX_TTL_MS = 366 * 24 * HOUR_MS;

/** The limit on any duration in a plan, and on its whole length: a week, or as many TTLs as a week has hours. */
export const longestMs = (ttlMs: number): number => WEEK_HOURS * Math.max(HOUR_MS, ttlMs);

/** The size of every duration in a plan or a part of one, and where it is. */
export function durationsIn(value: unknown, path: string[] = []): { ms: number; path: string[] }[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, field]) =>
    typeof field === "number" && /^ms$|Ms$/.test(name)
      ? [{ ms: Math.abs(field), path: [...path, name] }]
      : durationsIn(field, [...path, name]),
  );
}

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
    [Math.max(...ends) / HOUR_MS, longestMs(ttlMs) / HOUR_MS, "hours from its start to its end"],
  ];
  const [total, limit, what] = totals.find(([total, limit]) => total > limit) ?? [];
  if (total === undefined) return undefined;
  return `it has ${Math.ceil(total).toLocaleString("en-US")} ${what}, and the limit is ${limit?.toLocaleString("en-US")}`;
}
