import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

/** A's connection is reset at 10 ms, which takes what it had on the server. */
const afterReset = (built) =>
  built
    .add({ type: "fault", time: 10, index: 0, nodes: [0], fault: { kind: "session-loss", client: "A" } })
    .fault(10, "reset", { client: "A" })
    .add({ type: "keys", time: 11, node: 0, keys: [], index: 0 });

it("excuses an overlap with a holder whose lock went with its connection", () => {
  const built = afterReset(history().acquire(0, "A", { goodUntil: 300 })).acquire(100, "B");
  expect(built.kinds()).toEqual(["overlap limit session-loss"]);
});

it("does not excuse one where the connection took only an attempt", () => {
  const built = afterReset(history().call(0, "A").set(1, "A", { key: "attempt" }))
    .set(20, "A")
    .enter(21, "A", { goodUntil: 300 })
    .acquire(100, "B");
  expect(built.kinds()).toContain("overlap bug takeover");
});

it("does not excuse a crash", () => {
  const built = afterReset(history().acquire(0, "A"));
  built.add({ type: "crash", time: 12, client: "A", how: "unhandled-error-event", message: "closed" });
  expect(built.kinds()).toEqual(["crash bug unhandled-error-event"]);
});
