import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, it } from "vitest";
import { benchOf } from "../../lab/explore/benches.js";
import { loadLock } from "../../lab/explore/catalogue.js";
import { TEST_TTL_MS } from "../../lab/explore/commands.js";
import { Lab } from "../../lab/explore/lab.js";
import { withLongTtl } from "../../lab/explore/long-ttl.js";
import { DEFAULT_SEED } from "../../lab/explore/options.js";
import type { Bench } from "../../lab/explore/results.js";
import { search } from "../../lab/explore/search.js";
import { sweepPlans } from "../../lab/explore/sweep.js";
import { kindKey } from "../../lab/model/finding.js";
import { EXPECTED } from "./expected.js";

const FOLDER = fileURLToPath(new URL("locks/", import.meta.url));
const SEEDS = Number(process.env.LOCKLAB_SEEDS ?? 2);

const lab = new Lab(1);
afterAll(() => lab.close());

async function benchNamed(name: string): Promise<Bench> {
  const [runner, lock] = await Promise.all([lab.runner("sim"), loadLock(lab, `${FOLDER}${name}.ts`)]);
  return withLongTtl(lab, await benchOf(lab, runner, lock, { ttlMs: TEST_TTL_MS, deployment: "standalone" }));
}

async function sweepShows({ runner, lock, profile, long }: Bench, seed: number, wanted: string): Promise<boolean> {
  const plans = sweepPlans(profile, lock.declaration, seed, long);
  while (plans.length > 0) {
    const summaries = await runner.survey(lock, plans.splice(0, 8));
    if (summaries.some(({ kinds }) => kinds.map(kindKey).includes(wanted))) return true;
  }
  return false;
}

// A default search begins with the whole sweep, so what the sweep finds owes nothing to the random plans.
describe("the sweep of a default search", () => {
  it("is tried on every mutant", () => {
    expect(readdirSync(FOLDER).sort()).toEqual(
      Object.keys(EXPECTED)
        .map((name) => `${name}.ts`)
        .sort(),
    );
  });

  it.each(Object.entries(EXPECTED))("catches %s as %j", async (name, [check, cause]) => {
    const bench = await benchNamed(name);
    const wanted = kindKey({ check, blame: "bug", cause });
    const trials = sweepPlans(bench.profile, bench.lock.declaration, DEFAULT_SEED, bench.long).length;
    const { findings } = await search(bench, { seed: DEFAULT_SEED, trials });
    expect(findings.map(kindKey)).toContain(wanted);
    // Far apart, since a sweep's plans take consecutive seeds.
    for (let seed = 1000; seed < 1000 * SEEDS; seed += 1000) {
      expect(await sweepShows(bench, seed, wanted), `seed ${seed}`).toBe(true);
    }
  });
});
