import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

it("blames an acquire that never settles", () => {
  const run = history().call(0, "A");
  expect(run.kinds(30_000)).toEqual(["hang bug pending-acquire"]);
});

it("waits the whole limit", () => {
  const run = history().call(0, "A");
  expect(run.kinds(28_000)).toEqual([]);
});

it("blames a release that never settles", () => {
  const run = history().acquire(0, "A").exit(10, "A");
  expect(run.kinds(30_000)).toEqual(["hang bug pending-release"]);
});

it("does not count time inside the work", () => {
  const run = history().acquire(0, "A");
  expect(run.kinds(60_000)).toEqual([]);
});

it("lets a caller wait while another is inside", () => {
  const run = history().acquire(0, "A").call(10, "B").release(20_000, "A");
  expect(run.kinds(40_000)).toEqual([]);
});

it("does not count a pause", () => {
  const run = history().call(0, "A").fault(10, "pause", { client: "A", forMs: 5000 });
  expect(run.kinds(30_000)).toEqual([]);
});

it("does not count time with no majority in reach", () => {
  const run = history({ nodes: 3 }).call(0, "A").fault(0, "server-down", { forMs: 30_000 }, [0, 1]);
  expect(run.kinds(30_000)).toEqual([]);
});

it("counts time with a minority down", () => {
  const run = history({ nodes: 3 }).call(0, "A").fault(0, "partition", { client: "A", forMs: 30_000 });
  expect(run.kinds(30_000)).toEqual(["hang bug pending-acquire"]);
});

it("adds a stall of the machine to the limit, and does not start the wait again", () => {
  const stalled = () => history().call(0, "A").add({ type: "stall", time: 15_000, ms: 300 });
  expect(stalled().kinds(29_200)).toEqual([]);
  expect(stalled().kinds(29_400)).toEqual(["hang bug pending-acquire"]);
});
