import { loadLock } from "../lab/explore/catalogue.js";
import { Lab } from "../lab/explore/lab.js";
import type { Bench } from "../lab/explore/results.js";
import { search } from "../lab/explore/search.js";
import { benchFor } from "../lab/workshop/bench-for.js";

/** A simulator that has run one default search, so that no start-up hides in what is timed next. */
export async function onWarmBench<Value>(
  lock: string,
  ttlMs: number,
  work: (bench: Bench) => Promise<Value>,
): Promise<Value> {
  const lab = new Lab();
  try {
    const bench = await benchFor(lab, await loadLock(lab, lock), { ttlMs });
    await search(bench, { seed: 0 });
    return await work(bench);
  } finally {
    await lab.close();
  }
}
