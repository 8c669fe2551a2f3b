import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { arbitraryPlan } from "../../lab/explore/arbitraries.js";
import * as benches from "../../lab/explore/benches.js";
import { loadLock } from "../../lab/explore/catalogue.js";
import { TEST_TTL_MS } from "../../lab/explore/commands.js";
import { Lab } from "../../lab/explore/lab.js";
import type { Bench } from "../../lab/explore/results.js";
import { search } from "../../lab/explore/search.js";
import { shrink, withoutClient } from "../../lab/explore/shrink.js";
import { kindKey } from "../../lab/model/finding.js";
import type { Plan } from "../../lab/model/plan.js";

const lab = new Lab(1);
afterAll(() => lab.close());

async function benchOf(name: string): Promise<Bench> {
  const [runner, lock] = await Promise.all([lab.runner("sim"), loadLock(lab, name)]);
  return benches.benchOf(lab, runner, lock, { ttlMs: TEST_TTL_MS, deployment: "standalone" });
}

const kindsIn = async ({ runner, lock }: Bench, plans: Plan[]): Promise<string[]> =>
  (await runner.survey(lock, plans)).flatMap(({ kinds }) => kinds.map(kindKey));

async function expectMinimal(bench: Bench, plan: Plan, kind: string): Promise<void> {
  const smaller = [
    ...plan.faults.map((_, index) => ({ ...plan, faults: plan.faults.toSpliced(index, 1) })),
    ...(plan.clients.length > 1 ? plan.clients.map(({ name }) => withoutClient(plan, name)) : []),
  ];
  expect(await kindsIn(bench, [plan])).toContain(kind);
  expect(await kindsIn(bench, smaller), JSON.stringify(plan)).not.toContain(kind);
}

describe.each(["naive-del", "watchdog", "test/mutants/locks/validity-from-replies.ts"])("for %s", (name) => {
  it("a search reports plans from which no fault or client can be taken", async () => {
    const bench = await benchOf(name);
    const { findings } = await search(bench, { seed: 42, trials: 400 });
    expect(findings.length).toBeGreaterThan(5);
    for (const finding of findings) await expectMinimal(bench, finding.history.plan, kindKey(finding));
  });

  it("random plans shrink until no fault or client can be taken", async () => {
    const bench = await benchOf(name);
    const plans = fc.sample(arbitraryPlan(bench.profile, bench.lock.declaration, true), { seed: 7, numRuns: 60 });
    let shrunk = 0;
    for (const plan of plans) {
      const [kind] = await kindsIn(bench, [plan]);
      if (kind === undefined) continue;
      const smallest = await shrink(plan, async (candidate) => (await kindsIn(bench, [candidate])).includes(kind));
      await expectMinimal(bench, smallest, kind);
      shrunk++;
    }
    expect(shrunk).toBeGreaterThan(3);
  });
});
