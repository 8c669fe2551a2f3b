import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { buildBundle } from "../../lab/loading/build-bundle.js";
import type { Plan } from "../../lab/model/plan.js";
import { SimPool } from "../../lab/runner/sim-pool.js";
import { type Extras, projectWithLock } from "./project.js";

/** One simulator for the enclosing file, in which one client makes one call. */
export function useSimulator() {
  const pool = new SimPool(1);
  afterAll(() => pool.close());
  async function inspect(extras: Extras, more: Partial<Plan> = {}) {
    const bundle = await buildBundle(join(projectWithLock(extras), "lock.ts"));
    const clients = [{ name: "A", tasks: [{ holdMs: 1, start: { on: "time" as const, atMs: 1 } }] }];
    const plan = { seed: 1, ttlMs: 600_000, waitMs: 0, clients, faults: [], ...more };
    return pool.ask("inspect", { bundle, service: "redis", nodes: 1, env: {} }, plan);
  }
  /** The first thing that the lock's code prints, as JSON, in a trial that the simulator can judge. */
  async function printedBy(extras: Extras, more?: Partial<Plan>) {
    const { history, output } = await inspect(extras, more);
    expect(history.problem).toBeUndefined();
    expect(history.events.filter((event) => "error" in event || event.type === "crash")).toEqual([]);
    return JSON.parse(output ?? "");
  }
  return { inspect, printedBy };
}

/** A statement that prints what the body of an async function returns. */
export const print = (body: string): string => `console.log(JSON.stringify(await (async () => { ${body} })()))`;
