import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

it("blames the lock, and no longer counts its client as inside", () => {
  const run = history()
    .acquire(0, "A")
    .add({ type: "crash", time: 100, client: "A", how: "unhandled-rejection", message: "boom" })
    .acquire(1100, "B");
  expect(run.kinds()).toEqual(["crash bug unhandled-rejection"]);
});

it("is a limit after a design fault", () => {
  const run = history()
    .acquire(0, "A")
    .fault(50, "eviction", {})
    .add({ type: "crash", time: 100, client: "A", how: "unhandled-rejection", message: "boom" });
  expect(run.kinds()).toEqual(["crash limit eviction"]);
});
