import { benchOf, setupFor } from "../explore/benches.js";
import { type Options, SUITE_TTL_MS } from "../explore/commands.js";
import type { Lab, Lock } from "../explore/lab.js";
import type { Bench } from "../explore/results.js";

/** A lock on the simulator, as it is usually deployed. */
export async function benchFor(lab: Lab, lock: Lock, options: Pick<Options, "ttlMs" | "guard"> = {}): Promise<Bench> {
  const runner = await lab.runner("sim");
  const setup = setupFor(lock, options.ttlMs ?? SUITE_TTL_MS, options);
  return benchOf(lab, runner, lock, setup);
}
