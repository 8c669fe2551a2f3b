import { afterAll, beforeAll, expect } from "vitest";
import { realReadiness } from "../../../../lab/engines/real/readiness.js";
import { type NamedEngine, startRealEngine } from "../../../../lab/engines/real/real-engine.js";
import { buildBundle } from "../../../../lab/loading/build-bundle.js";
import type { Fault } from "../../../../lab/model/faults.js";
import type { History, HistoryEvent } from "../../../../lab/model/history.js";
import type { ClientPlan, Plan } from "../../../../lab/model/plan.js";
import type { Phase, Step, Trigger } from "../../../../lab/model/trigger.js";
import type { LockProgram } from "../../../../lab/sandbox/connect-lock.js";
import { packagePath } from "../../../../lab/system/paths.js";
import type { SilenceLimits } from "../../../../lab/system/silence.js";
import { describeWithDocker } from "../../../support/docker.js";
import { keepHistory } from "../../../support/evidence.js";
import { describeWithPrograms } from "../../../support/real-servers.js";

const { needed: programs } = await realReadiness("redis");

const ENGINE = process.env.TESTED_ENGINE === "docker" ? "docker" : "real";

export function describeReal(title: string, suite: () => void): void {
  const paths = programs.map(({ name, path }) => path ?? name);
  if (ENGINE === "docker") describeWithDocker(title, suite);
  else describeWithPrograms(paths, title, suite);
}

export async function programOf(file: string, env: LockProgram["env"] = {}): Promise<LockProgram> {
  return {
    bundle: await buildBundle(packagePath(file)),
    service: "redis",
    nodes: file.endsWith("redlock.ts") ? 5 : 1,
    env,
  };
}

export const fixture = (name: string): string => `test/lab/engines/real/locks/${name}.ts`;

/** One engine for the enclosing suite. `run` fails the test for a trial that cannot be judged; `attempt` does not. */
export function useEngine(silenceLimits?: SilenceLimits) {
  let engine: NamedEngine;
  beforeAll(async () => {
    engine = await startRealEngine(ENGINE, "redis", silenceLimits);
  });
  afterAll(() => engine.close());
  const attempt = async (file: string, plan: Plan, env?: LockProgram["env"], isTraced?: boolean): Promise<History> =>
    keepHistory(await engine.run(await programOf(file, env), plan, undefined, isTraced));
  const run: typeof attempt = async (...args) => {
    const history = await attempt(...args);
    expect(history.problem).toBeUndefined();
    return history;
  };
  return { attempt, run };
}

/** A lease that no test outlasts, and a lock that tries once, so that nothing rests on the machine's speed. */
export const LONG_TTL_MS = 600_000;

export function planOf(clients: ClientPlan[], faults: Fault[] = [], more: Partial<Plan> = {}): Plan {
  return { seed: 1, ttlMs: LONG_TTL_MS, waitMs: 0, clients, faults, ...more };
}

export function client(name: string, start?: Trigger, holdMs = 0): ClientPlan {
  return { name, tasks: [{ holdMs, start }] };
}

export const at = (client: string, step: Step): Trigger => ({ on: "step", client, step });

export function command(client: string, moment: "before" | "after", since: Phase = "call", nth = 1): Trigger {
  return { on: "command", client, since, nth, moment };
}

export function eventsOf<Type extends HistoryEvent["type"]>(history: History, type: Type, client?: string) {
  return history.events.filter(
    (event): event is HistoryEvent & { type: Type } =>
      event.type === type && (client === undefined || ("client" in event && event.client === client)),
  );
}

/** What happened, a line an event, such as `A enter`, `A set OK` and `heal`. */
export function outline({ events }: History): string[] {
  return events.flatMap((event) => {
    if (event.type === "stall" || event.type === "look") return [];
    if (event.type === "command") return `${event.client} ${event.args[0]?.toLowerCase()} ${event.reply}`;
    if (event.type === "fault") return event.fault.kind;
    return "client" in event ? `${event.client} ${event.type}` : event.type;
  });
}

export function expectInOrder(history: History, ...expected: string[]): void {
  const left = [...expected];
  for (const line of outline(history)) if (line === left[0]) left.shift();
  expect(left, outline(history).join("\n")).toEqual([]);
}

export const TRY_ONCE = fixture("try-once");
export const SCRIPTED = fixture("scripted");
export const A = [client("A")];
export const READ = at("A", "read");
export const START: Trigger = { on: "time", atMs: 0 };

/** What `SCRIPTED` sends before and after the work. */
export const script = (before: string[][], after: string[][] = []): LockProgram["env"] => ({
  BEFORE: JSON.stringify(before),
  AFTER: JSON.stringify(after),
});

/** The names of the keys that each fault left on its server. */
export const keysOf = (history: History): string[][] =>
  eventsOf(history, "keys").map(({ keys }) => keys.map(({ key }) => key));
