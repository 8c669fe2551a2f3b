import { TEST_TTL_MS } from "../lab/commands/commands.js";
import type { LockUnderTest } from "../lab/learn/lock-under-test.js";
import { sum } from "../lab/model/numbers.js";
import type { Result } from "../lab/model/report.js";
import { search } from "../lab/search/search.js";
import { onWarmLock } from "./warm.js";

const SEARCHES = 50;

/** A soak is told once as it starts, and then each time that it has shrunk something new. */
async function untilFirstSaved(tested: LockUnderTest, seed: number): Promise<number> {
  const stop = new AbortController();
  let soFar: () => Promise<Result[]> = async () => [];
  let [told, ms] = [0, 0];
  const startedAt = performance.now();
  const found = (): void => {
    if (++told !== 2) return;
    ms = performance.now() - startedAt;
    stop.abort();
  };
  const follow = (read: typeof soFar): void => {
    soFar = read;
  };
  await search(tested, { seed, timeMs: 60_000, watch: { signal: stop.signal, follow, found } }).catch(() => {});
  if ((await soFar())[0]?.verdict !== "violated") throw new Error(`The search with seed ${seed} found no violation.`);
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
