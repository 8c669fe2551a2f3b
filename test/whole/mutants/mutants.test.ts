import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, it } from "vitest";
import { DEFAULT_SEED, TEST_TTL_MS } from "../../../lab/commands/options.js";
import type { LockUnderTest } from "../../../lab/learn/lock-under-test.js";
import { prepareLock } from "../../../lab/learn/lock-under-test.js";
import { withLongTtl } from "../../../lab/learn/long-ttl.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import { kindKey } from "../../../lab/model/finding.js";
import { Lab } from "../../../lab/runner/lab.js";
import { search } from "../../../lab/search/search.js";
import { sweepPlans } from "../../../lab/workload/mutex/plans/sweep.js";
import { EXPECTED } from "./expected.js";

const FOLDER = fileURLToPath(new URL("locks/", import.meta.url));
const SEEDS = Number(process.env.LOCKLAB_SEEDS ?? 2);

const lab = new Lab(1);
afterAll(() => lab.close());

async function testedNamed(name: string): Promise<LockUnderTest> {
  const [runner, lock] = await Promise.all([lab.runner("sim"), loadLock(lab, `${FOLDER}${name}.ts`)]);
  return withLongTtl(
    lab,
    await prepareLock(lab, runner, lock, { ttlMs: TEST_TTL_MS, deployment: "standalone", isSearch: true }),
  );
}

async function sweepShows(
  { runner, lock, profile, long }: LockUnderTest,
  seed: number,
  wanted: string,
): Promise<boolean> {
  const plans = sweepPlans(profile, lock.declaration, seed, long);
  while (plans.length > 0) {
    const summaries = await runner.summarise(lock, plans.splice(0, 8));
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

  it.each(Object.entries(EXPECTED))("catches %s as %j", async (name, [check, cause, line]) => {
    const tested = await testedNamed(name);
    const wanted = kindKey({ check, blame: "bug", cause });
    const trials = sweepPlans(tested.profile, tested.lock.declaration, DEFAULT_SEED, tested.long).length;
    const { findings } = await search(tested, { seed: DEFAULT_SEED, trials });
    expect(findings.map(kindKey)).toContain(wanted);
    const { source, code } = findings.find((finding) => kindKey(finding) === wanted);
    expect(code.lines[source.line - code.from]).toContain(line);
    expect(findings.filter((finding) => !finding.source).map(kindKey)).toEqual([]);
    // Far apart, since a sweep's plans take consecutive seeds.
    for (let seed = 1000; seed < 1000 * SEEDS; seed += 1000) {
      expect(await sweepShows(tested, seed, wanted), `seed ${seed}`).toBe(true);
    }
  });
});
