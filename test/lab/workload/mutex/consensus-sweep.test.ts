import { expect, it } from "vitest";
import { profileLock } from "../../../../lab/learn/profile.js";
import { loadLock } from "../../../../lab/loading/catalogue.js";
import { inLab } from "../../../../lab/runner/lab.js";
import { sweepPlans } from "../../../../lab/workload/mutex/plans/sweep.js";

it("cuts off a holder's follower, for longer than its session lasts, among the first plans of a search", async () => {
  const plans = await inLab(1, async (lab) => {
    // Any lock that renews has the traits that are needed, and this one is profiled in no time.
    const lock = await loadLock(lab, "watchdog", {});
    const profile = await profileLock(lab, await lab.runner("sim"), lock, { ttlMs: 1000, deployment: "standalone" });
    return sweepPlans({ ...profile, service: "zookeeper" }, lock.declaration, 1);
  });
  const early = plans.slice(0, 20).find(({ faults }) => faults[0]?.kind === "member-partition");
  expect(early).toMatchObject({
    replicas: true,
    clients: [{ name: "A", tasks: [{ holdMs: 2500 }] }, { name: "B" }],
    faults: [{ client: "A", when: { client: "A", step: "read" }, forMs: 2500 }],
  });
});
