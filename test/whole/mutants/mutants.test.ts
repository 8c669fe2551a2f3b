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

const bugOf = (name: string): string => kindKey({ check: EXPECTED[name][0], blame: "bug", cause: EXPECTED[name][1] });

async function testedNamed(name: string): Promise<LockUnderTest> {
  const [runner, lock] = await Promise.all([lab.runner("sim"), loadLock(lab, `${FOLDER}${name}.ts`)]);
  return withLongTtl(
    lab,
    await prepareLock(lab, runner, lock, { ttlMs: TEST_TTL_MS, deployment: "standalone", isSearch: true }),
  );
}

/** How many plans of the sweep it takes to show a mutant's bug. */
async function plansToCatch(
  name: string,
  { runner, lock, profile, long }: LockUnderTest,
  seed: number,
): Promise<number> {
  for (const [index, plan] of sweepPlans(profile, lock.declaration, seed, long).entries()) {
    const [{ kinds }] = await runner.summarise(lock, [plan]);
    if (kinds.map(kindKey).includes(bugOf(name))) return index + 1;
  }
  return Infinity;
}

const caught = new Map();

function catchOnce(name: string): Promise<{ tested: LockUnderTest; trials: number }> {
  const catching = async (tested) => ({ tested, trials: await plansToCatch(name, tested, DEFAULT_SEED) });
  if (!caught.has(name)) caught.set(name, testedNamed(name).then(catching));
  return caught.get(name);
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

  it.each(Object.entries(EXPECTED))("catches %s as %j", async (name, [, , line]) => {
    const { tested, trials } = await catchOnce(name);
    const wanted = bugOf(name);
    expect(trials).toBeLessThan(Infinity);
    const { findings } = await search(tested, { seed: DEFAULT_SEED, trials });
    expect(findings.map(kindKey)).toContain(wanted);
    const { source, code } = findings.find((finding) => kindKey(finding) === wanted);
    expect(code.lines[source.line - code.from]).toContain(line);
    expect(findings.filter((finding) => !finding.source).map(kindKey)).toEqual([]);
    // Far apart, since a sweep's plans take consecutive seeds.
    for (let seed = 1000; seed < 1000 * SEEDS; seed += 1000) {
      expect(await plansToCatch(name, tested, seed), `seed ${seed}`).toBeLessThan(Infinity);
    }
  });

  it("catches nine mutants of ten in its first 60 plans", async () => {
    const names = Object.keys(EXPECTED);
    const late = [];
    for (const name of names) if ((await catchOnce(name)).trials > 60) late.push(name);
    expect(late.length, `Caught later: ${late.join(", ")}. Run "npm run bench -- order".`).toBeLessThanOrEqual(
      names.length / 10,
    );
  });
});
