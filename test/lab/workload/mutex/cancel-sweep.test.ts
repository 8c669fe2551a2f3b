import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { profileLock } from "../../../../lab/learn/profile.js";
import { loadLock } from "../../../../lab/loading/catalogue.js";
import { Lab } from "../../../../lab/runner/lab.js";
import { whyCannotRun } from "../../../../lab/runner/runner.js";
import { arbitraryPlan } from "../../../../lab/workload/mutex/plans/random-plans.js";
import { sweepPlans } from "../../../../lab/workload/mutex/plans/sweep.js";

const lab = new Lab(1);
afterAll(() => lab.close());

const cancels = ({ faults }) => faults.some(({ kind }) => kind === "cancel");

it("cancels only a lock that declares it, and every such plan of the sweep lands", async () => {
  const runner = await lab.runner("sim");
  const lock = await loadLock(lab, "test/whole/careful/locks/cancellable-base.ts", {});
  const profile = await profileLock(lab, runner, lock, { ttlMs: 1000, deployment: "standalone" });
  const plans = sweepPlans(profile, lock.declaration, 1).filter(cancels);
  expect(plans.length).toBeGreaterThan(20);
  expect(await runner.summarise(lock, plans)).toEqual(plans.map(() => ({ kinds: [], fired: [0] })));

  const declaration = { ...lock.declaration, cancels: false };
  const drawn = (declared) => fc.sample(arbitraryPlan(profile, declared, false), { seed: 1, numRuns: 100 });
  expect(drawn(lock.declaration).some(cancels)).toBe(true);
  expect([...sweepPlans(profile, declaration, 1), ...drawn(declaration)].some(cancels)).toBe(false);
  expect(whyCannotRun({ runner, lock: { ...lock, declaration } }, plans[0])).toMatch(/does not declare `cancels`/);
});
