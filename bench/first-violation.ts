import { Job } from "../lab/commands/job.js";
import { TEST_TTL_MS } from "../lab/commands/options.js";
import type { LockUnderTest } from "../lab/learn/lock-under-test.js";
import { sum } from "../lab/model/numbers.js";
import { searchOf } from "../lab/search/search.js";
import { onWarmLock } from "./warm.js";

const SEARCHES = 50;

/** A soak is told once as it starts, and then each time that it has shrunk something new. */
async function untilFirstSaved(tested: LockUnderTest, seed: number): Promise<number> {
  const job = new Job(true);
  let [told, ms] = [0, 0];
  const startedAt = performance.now();
  job.on("news", () => {
    if (++told !== 2) return;
    ms = performance.now() - startedAt;
    job.stop();
  });
  const series = await searchOf(tested, { seed, timeMs: 60_000, isSoak: true, signal: job.signal, events: job });
  await series.run().catch(() => {});
  if ((await series.soFar?.())?.[0]?.verdict !== "violated")
    throw new Error(`The search with seed ${seed} found no violation.`);
  return ms;
}

/** From the start of a search to its first shrunk finding. As for the baseline, its processes are already running. */
export function firstViolationMs(lock: string): Promise<number> {
  return onWarmLock(lock, TEST_TTL_MS, async (tested) => {
    const all: number[] = [];
    for (let seed = 1; seed <= SEARCHES; seed++) all.push(await untilFirstSaved(tested, 1000 * seed));
    return sum(all) / SEARCHES;
  });
}
