import { expect, it, onTestFinished, vi } from "vitest";
import { startRealEngine } from "../../../../lab/engines/real/real-engine.js";
import { RealTrial } from "../../../../lab/engines/real/trial.js";
import { judge } from "../../../../lab/judge/judge.js";
import { RIVAL, rivalsStallMs } from "../../../../lab/learn/clients.js";

import { after, client } from "../../../../lab/model/verbs.js";
import { findEtcd } from "../../../../lab/services/etcd/server.js";
import { SLOW_MS, stallingIfSlow } from "../../../../lab/services/sessions/slow-server.js";
import { keepHistory } from "../../../support/evidence.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../support/real-servers.js";
import { planOf, programOf } from "../../engines/real/harness.js";

const WAIT_MS = 2000;
const LOCK = { nodes: 1, permits: 1, renews: true, releases: true, survives: [] };

it.each([
  [SLOW_MS - 1, 0],
  [SLOW_MS, SLOW_MS],
  [1010, 1010],
])("counts a server's turn of %d ms as %d ms of stalls", async (turnMs, expectedMs) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let stalledMs = 0;
  const clock = { stalledFor: (ms) => (stalledMs += ms) };
  const turn = stallingIfSlow(clock, () => new Promise((resolve) => setTimeout(resolve, turnMs, "OK")));
  await vi.advanceTimersByTimeAsync(2000);
  expect(await turn).toBe("OK");
  expect(stalledMs).toBe(expectedMs);
});

/** Freezes the trial's server, as no fault of its plan, when the rival asks for the lock. */
function starveServerOfRival() {
  const { call } = RealTrial.prototype;
  const spy = vi.spyOn(RealTrial.prototype, "call").mockImplementation(async function (order) {
    if (order.client === RIVAL) await this.nodes[0].entry[0].server.freeze();
    call.call(this, order);
  });
  onTestFinished(() => spy.mockRestore());
}

describeWithPrograms(
  [...REAL_ENGINE, (await findEtcd()).path ?? "etcd"],
  "a server that the machine does not run",
  () => {
    it.each([
      ["etcd", "locks/etcd.ts"],
      ["redis", "locks/set-nx-lua.ts"],
    ])("is a stall on %s, though the trial ends before it answers", async (service, file) => {
      const engine = await startRealEngine("real", service);
      onTestFinished(() => engine.close());
      starveServerOfRival();
      const clients = [client("A", { holdMs: 1 }), client(RIVAL, { start: after("A", "return"), holdMs: 1 })];
      const experiment = { until: [after(RIVAL, "call", { plusMs: WAIT_MS })] };
      const program = { ...(await programOf(file)), service };
      const history = keepHistory(await engine.run(program, planOf(clients, [], { ttlMs: 2 * WAIT_MS, experiment })));
      const { trial, unsettled } = judge(history, LOCK);
      expect(history.problem).toBeUndefined();
      expect(trial.stays.map(({ client }) => client)).toEqual(["A"]);
      // So learning does not take it that the lock kept the rival out, and no scenario passes on such a trial.
      expect(rivalsStallMs(trial)).toBeGreaterThan(WAIT_MS / 2);
      expect(unsettled()).toMatch(/^The machine stalled/);
    });
  },
);
