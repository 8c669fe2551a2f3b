import { beforeAll, describe, expect, it } from "vitest";
import { profileLock } from "../../../../lab/learn/profile.js";
import { loadLock } from "../../../../lab/loading/catalogue.js";
import { DESIGN_FAULTS } from "../../../../lab/model/fault-kinds.js";
import type { Declaration } from "../../../../lab/model/lock.js";
import type { Profile } from "../../../../lab/model/profile.js";
import { inLab } from "../../../../lab/runner/lab.js";
import { likeliestFirst } from "../../../../lab/workload/mutex/plans/order.js";
import { RANKING } from "../../../../lab/workload/mutex/plans/ranking.js";
import { sweepEntries, sweepPlans } from "../../../../lab/workload/mutex/plans/sweep.js";

it("gives a family and a fault that are not ranked a turn before any other unranked plan", () => {
  const entry = (kind, family = 0, fault = "pause") => ({ kind, family, plan: { faults: [{ kind: fault }] } });
  const ranking = ["f", "absent", "e", "d", "c", "b", "a"];
  const entries = [..."xaabcdef"].map((kind) => entry(kind));
  entries.push(entry("FAMILY", 1), entry("FAULT", 0, "kill"), { ...entry("plain"), isPlainest: true });
  const kinds = likeliestFirst(entries, ranking).map(({ kind }) => kind);
  expect(kinds.join(" ")).toBe("plain f e FAMILY d c b FAULT a x a");
});

describe("the sweep of a lock that renews", () => {
  let declaration: Declaration;
  let profile: Profile;
  beforeAll(() =>
    inLab(1, async (lab) => {
      const lock = await loadLock(lab, "watchdog", {});
      declaration = lock.declaration;
      profile = await profileLock(lab, lab.simulator, lock, { ttlMs: 1000, deployment: "standalone" });
    }),
  );
  const onThree = () => [{ ...profile, nodes: 3, minority: [2] }, { ...declaration, nodes: 3 }, 1];

  it("has each of its plans once, whatever their rank", () => {
    const bySeed = sweepPlans(...onThree()).sort((first, second) => first.seed - second.seed);
    expect(bySeed).toEqual(sweepEntries(...onThree()).map(({ plan }) => plan));
  });

  it("has the same kinds at another TTL, and most of those that are ranked", () => {
    const kindsAt = (ttlMs) => sweepEntries({ ...profile, ttlMs }, declaration, 1).map(({ kind }) => kind);
    expect(kindsAt(777)).toEqual(kindsAt(1000));
    expect(RANKING.filter((kind) => kindsAt(777).includes(kind)).length).toBeGreaterThan(RANKING.length / 2);
  });

  it("begins with one error on one renewal, on every server and on one", () => {
    const faults = sweepPlans(...onThree())
      .slice(0, 5)
      .flatMap((plan) => plan.faults);
    const errors = faults.filter(({ kind, when }) => kind === "error-reply" && when.step === "read");
    expect(errors.map(({ nodes }) => nodes)).toEqual(expect.arrayContaining([undefined, [0]]));
  });

  it("has every design fault that Redis can have in its first 60 plans", () => {
    const early = sweepPlans(profile, declaration, 1).slice(0, 60);
    const kinds = early.flatMap(({ faults }) => faults.map(({ kind }) => kind));
    expect(DESIGN_FAULTS.filter((kind) => !kinds.includes(kind))).toEqual(["session-loss"]);
  });

  it("on ZooKeeper, cuts off a holder's follower for longer than its session lasts among its first plans", () => {
    const plans = sweepPlans({ ...profile, service: "zookeeper" }, declaration, 1);
    expect(plans.slice(0, 20).find(({ faults }) => faults[0]?.kind === "member-partition")).toMatchObject({
      replicas: true,
      clients: [{ name: "A", tasks: [{ holdMs: 2500 }] }, { name: "B" }],
      faults: [{ client: "A", when: { client: "A", step: "read" }, forMs: 2500 }],
    });
  });
});
