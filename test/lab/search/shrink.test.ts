import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { TEST_TTL_MS } from "../../../lab/commands/options.js";
import { type LockUnderTest, prepareLock } from "../../../lab/learn/lock-under-test.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import { kindKey } from "../../../lab/model/finding.js";
import type { Plan } from "../../../lab/model/plan.js";
import { Lab } from "../../../lab/runner/lab.js";
import { search } from "../../../lab/search/search.js";
import { shrink, withoutClient } from "../../../lab/search/shrink.js";
import { arbitraryPlan } from "../../../lab/workload/mutex/plans/random-plans.js";

const lab = new Lab(1);
afterAll(() => lab.close());

async function learned(name: string): Promise<LockUnderTest> {
  const [runner, lock] = await Promise.all([lab.runner("sim"), loadLock(lab, name)]);
  return prepareLock(lab, runner, lock, { ttlMs: TEST_TTL_MS, deployment: "standalone" });
}

const kindsIn = async ({ runner, lock }: LockUnderTest, plans: Plan[]): Promise<string[]> =>
  (await runner.summarise(lock, plans)).flatMap(({ kinds }) => kinds.map(kindKey));

async function expectMinimal(tested: LockUnderTest, plan: Plan, kind: string): Promise<void> {
  const smaller = [
    ...plan.faults.map((_, index) => ({ ...plan, faults: plan.faults.toSpliced(index, 1) })),
    ...(plan.clients.length > 1 ? plan.clients.map(({ name }) => withoutClient(plan, name)) : []),
  ];
  expect(await kindsIn(tested, [plan])).toContain(kind);
  expect(await kindsIn(tested, smaller), JSON.stringify(plan)).not.toContain(kind);
}

describe.each(["naive-del", "watchdog", "test/whole/mutants/locks/validity-from-replies.ts"])("for %s", (name) => {
  it("a search reports plans from which no fault or client can be taken", async () => {
    const tested = await learned(name);
    const { findings } = await search(tested, { seed: 42, trials: 400 });
    expect(findings.length).toBeGreaterThan(5);
    for (const finding of findings) await expectMinimal(tested, finding.history.plan, kindKey(finding));
  });

  it("random plans shrink until no fault or client can be taken", async () => {
    const tested = await learned(name);
    const plans = fc.sample(arbitraryPlan(tested.profile, tested.lock.declaration, true), { seed: 7, numRuns: 60 });
    let shrunk = 0;
    for (const plan of plans) {
      const [kind] = await kindsIn(tested, [plan]);
      if (kind === undefined) continue;
      const smallest = await shrink(plan, async (candidate) => (await kindsIn(tested, [candidate])).includes(kind));
      await expectMinimal(tested, smallest, kind);
      shrunk++;
    }
    expect(shrunk).toBeGreaterThan(3);
  });
});
