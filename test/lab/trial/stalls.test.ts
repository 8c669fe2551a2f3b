import { expect, it } from "vitest";
import { untilSettled } from "../../../lab/runner/real-runner.js";
import { history } from "../../support/history-builder.js";

/** It renews every 250 ms, so after one error it has 500 ms to spare. */
const stopsAfterOneError = () =>
  history()
    .learnedAs({ renews: true, renewsEveryMs: 250 })
    .acquire(0, "A")
    .fault(250, "error-reply", { client: "A" })
    .acquire(1100, "B");

it("blames a lock through stalls that were too small to cost it its lease", () => {
  const run = stopsAfterOneError().stall(100, 120, "A").stall(700, 120);
  expect(run.kinds()).toEqual(["overlap bug no-renewal"]);
  expect(run.unsettled()).toBeUndefined();
});

it("leaves the blame open where they were large enough, and says so", () => {
  const run = stopsAfterOneError().stall(100, 130, "A").stall(700, 130);
  expect(run.kinds()).toEqual(["overlap limit network"]);
  expect(run.unsettled()).toMatch(/cannot tell whether the lock is to blame .* overlap \(no-renewal\)/);
});

it("does not excuse one client by another's stall", () => {
  expect(stopsAfterOneError().stall(100, 200, "B").stall(700, 200, "B").kinds()).toEqual(["overlap bug no-renewal"]);
});

const LOCK = { nodes: 1, permits: 1, renews: false, releases: true, survives: [], fair: false, accept: [] };
const stalled = () => stopsAfterOneError().stall(100, 600, "A").history();

it("runs a trial again until one is settled", async () => {
  const histories = [stalled(), stopsAfterOneError().history(), stalled()];
  const settled = histories[1];
  expect(await untilSettled(async () => histories.shift(), LOCK)).toBe(settled);
});

it("gives up after three", async () => {
  const histories = Array.from({ length: 4 }, stalled);
  await untilSettled(async () => histories.shift(), LOCK);
  expect(histories).toHaveLength(1);
});
