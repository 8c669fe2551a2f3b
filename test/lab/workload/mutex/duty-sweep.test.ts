import { expect, it } from "vitest";
import { lapsedWaiter, oneError } from "../../../../lab/workload/mutex/plans/duty-sweep.js";

const profile = {
  ttlMs: 1000,
  permits: 1,
  workCommands: 3,
  learned: { leaseMs: 1000, renews: true, endedBy: "server" },
};

it("outlasts a waiter's session, under a holder that outlasts the fault and with a third behind", () => {
  const plans = lapsedWaiter({ ...profile, sessionsEndBy: "silence" }, {});
  expect(plans.map(({ faults: [{ kind, client, forMs }] }) => [kind, client, forMs])).toEqual([
    ["partition", "B", 1600],
    ["pause", "B", 1600],
    ["reset", "B", 1600],
    ["reset", "B", undefined],
  ]);
  expect(plans[0]).toMatchObject({
    waitMs: 4600,
    clients: [{ name: "A", tasks: [{ holdMs: 2700 }] }, { name: "B" }, { name: "C" }],
  });
});

it("leaves that out where a waiter has neither a session nor a place in a queue, or no holder renews", () => {
  expect(lapsedWaiter(profile, {})).toEqual([]);
  expect(lapsedWaiter(profile, { fair: true })).toHaveLength(4);
  expect(lapsedWaiter({ ...profile, learned: { renews: false } }, { fair: true })).toEqual([]);
});

it.each([
  ["server", 2500],
  ["clients", 3500],
])("with a lease that is ended by the %s, works for %i ms through one error", (endedBy, holdMs) => {
  expect(oneError({ ...profile, learned: { endedBy } })[0].clients[0].tasks).toMatchObject([{ holdMs }]);
});
