import type { LockUnderTest } from "../lab/learn/lock-under-test.js";
import { loadLock } from "../lab/loading/catalogue.js";
import { Lab } from "../lab/runner/lab.js";
import { search } from "../lab/search/search.js";
import { prepareOnSimulator } from "../workshop/server/on-simulator.js";

/** A simulator that has run one default search, so that no start-up hides in what is timed next. */
export async function onWarmLock<Value>(
  lock: string,
  ttlMs: number,
  work: (tested: LockUnderTest) => Promise<Value>,
): Promise<Value> {
  const lab = new Lab();
  try {
    const tested = await prepareOnSimulator(lab, await loadLock(lab, lock), { ttlMs });
    await search(tested, { seed: 0 });
    return await work(tested);
  } finally {
    await lab.close();
  }
}
