import { setupFor } from "../../lab/commands/on-locks.js";
import { type Options, SUITE_TTL_MS } from "../../lab/commands/options.js";
import { type LockUnderTest, prepareLock } from "../../lab/learn/lock-under-test.js";
import type { Lab } from "../../lab/runner/lab.js";
import type { LoadedLock } from "../../lab/runner/loaded-lock.js";

/** A lock on the simulator, as it is usually deployed. */
export async function prepareOnSimulator(
  lab: Lab,
  lock: LoadedLock,
  options: Pick<Options, "ttlMs" | "guard"> = {},
): Promise<LockUnderTest> {
  const setup = setupFor(lock, options.ttlMs ?? SUITE_TTL_MS, options);
  return prepareLock(lab, lab.simulator, lock, setup);
}
