import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

const refusedWithDown = (nodes: number[]) =>
  history({ nodes: 3 }).fault(0, "server-down", { forMs: 4000 }, nodes).call(10, "A").return(3100, "A");

it("blames a refusal with a minority down", () => {
  const run = refusedWithDown([2]);
  expect(run.kinds()).toEqual(["unavailable bug minority-down"]);
});

it("expects nothing with a majority down", () => {
  const run = refusedWithDown([1, 2]);
  expect(run.kinds()).toEqual([]);
});

it("expects nothing while another client wants the lock", () => {
  const run = refusedWithDown([2]).call(5, "B");
  expect(run.kinds()).toEqual([]);
});

it("expects nothing while another fault is at work", () => {
  const run = refusedWithDown([2]).fault(20, "partition", { client: "A", forMs: 500 });
  expect(run.kinds()).toEqual([]);
});

it("leaves it open on a machine that stalled, if none of the client's commands got through", () => {
  const stalled = () => refusedWithDown([2]).stall(500, 60);
  expect(stalled().kinds()).toEqual([]);
  expect(stalled().unsettled()).toContain("unavailable");
  expect(stalled().ask(700, "A").kinds()).toEqual(["unavailable bug minority-down"]);
});
