import type { Fault } from "../../model/faults.js";
import { range } from "../../model/numbers.js";
import { clientName, type Plan } from "../../model/plan.js";
import { type Profile, planBase, ttlOf } from "../../model/profile.js";
import type { Trigger } from "../../model/trigger.js";
import type { ExpectedFaults } from "../../model/ttl-advice.js";
import { after, afterCommand, at, client, delay, kill, pause } from "../../model/verbs.js";

/** A's work, and what befalls it. */
export interface Conditions extends ExpectedFaults {
  holdMs: number;
}

const leaseOf = ({ learned, ttlMs }: Profile): number => learned?.leaseMs ?? ttlMs;

/** Rivals ask from the start, and just before the pause and the work end, so that no gap falls between their retries. */
function planWith(profile: Profile, { holdMs, pauseMs }: Conditions, faults: Fault[], seed: number): Plan {
  const ttl = ttlOf(profile);
  const persistMs = holdMs + pauseMs + ttl(3);
  const pausedMs = faults.some(({ kind }) => kind === "pause") ? pauseMs : 0;
  const starts = [...new Set([0, pausedMs, holdMs + pausedMs])].map((endMs) => {
    const plusMs = Math.max(0, endMs - ttl(0.002) - 3);
    return after("A", "read", { plusMs, orAtMs: plusMs + ttl(3) });
  });
  const rivalHoldMs = Math.ceil(Math.min(profile.ttlMs, leaseOf(profile)) / 2);
  const rivals = starts
    .flatMap((start) => range(profile.permits).map(() => start))
    .map((start, index) => client(clientName(index + 1), { start, holdMs: rivalHoldMs, persistMs }));
  return { ...planBase(profile, seed), clients: [client("A", { holdMs, persistMs: ttl(2) }), ...rivals], faults };
}

/** No fault, the pause at each moment, each shape of the delay, and every pair of those. */
export function expectedPlans(profile: Profile, conditions: Conditions, worst: Trigger[], seed: number): Plan[] {
  const { holdMs, pauseMs, delayMs: ms } = conditions;
  const granted = afterCommand("A", { nth: Math.max(1, profile.acquireCommands) });
  const moments = [granted, after("A", "read"), ...worst, after("A", "worked"), afterCommand("A", { since: "exit" })];
  const pauses = pauseMs > 0 ? moments.map((when) => [pause({ client: "A", when, forMs: pauseMs })]) : [];
  const forMs = holdMs + pauseMs + 4 * ms + ttlOf(profile)(3);
  const bothWays = (when: Trigger): Fault[] =>
    (["requests", "replies"] as const).map((direction) => delay({ client: "A", direction, when, ms, forMs }));
  const lateGrant = [delay({ client: "A", direction: "replies", when: granted, ms })];
  const delays = ms > 0 ? [bothWays(at(0)), bothWays(after("A", "enter")), lateGrant] : [];
  return [[], ...delays].flatMap((late) =>
    [[], ...pauses].map((paused) => planWith(profile, conditions, [...late, ...paused], seed)),
  );
}

/** What a TTL cannot rule out: a holder that dies, and one that outlasts its lease after all. */
export function mishapPlans(profile: Profile, holdMs: number, seed: number): Plan[] {
  const pauseMs = Math.ceil(1.25 * leaseOf(profile));
  const deaths = range(Math.max(1, profile.acquireCommands)).map((index) =>
    kill({ client: "A", when: afterCommand("A", { nth: index + 1 }) }),
  );
  const overruns = [after("A", "read"), afterCommand("A", { since: "exit" })].map((when) =>
    pause({ client: "A", when, forMs: pauseMs }),
  );
  return [...deaths, ...overruns].map((fault) => planWith(profile, { holdMs, pauseMs, delayMs: 0 }, [fault], seed));
}
