import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

it("takes the blame and the cause of the overlap", () => {
  const run = history()
    .acquire(0, "A")
    .stock(2, "A", "read")
    .fault(100, "pause", { client: "A", forMs: 1500 })
    .acquire(1100, "B")
    .stock(1102, "B", "read")
    .stock(1200, "B", "write")
    .release(1200, "B")
    .stock(1600, "A", "write")
    .exit(1600, "A");
  expect(run.kinds()).toEqual(["overlap limit pause", "lost-update limit pause"]);
});

it("is a bug where the overlap is", () => {
  const run = history()
    .acquire(0, "A")
    .stock(2, "A", "read")
    .del(3, "A")
    .acquire(1100, "B")
    .stock(1102, "B", "read")
    .stock(1200, "B", "write")
    .release(1200, "B")
    .stock(1600, "A", "write")
    .exit(1600, "A");
  expect(run.kinds()).toEqual(["overlap bug early-release", "lost-update bug early-release"]);
});

it("does not count a write that the stock refused", () => {
  const run = history()
    .acquire(0, "A")
    .stock(2, "A", "read")
    .fault(100, "pause", { client: "A", forMs: 1500 })
    .acquire(1100, "B")
    .stock(1102, "B", "read")
    .stock(1200, "B", "write")
    .release(1200, "B")
    .stock(1600, "A", "write", { accepted: false })
    .exit(1600, "A");
  expect(run.kinds()).toEqual(["overlap limit pause"]);
});

it("needs no overlap when a write lands late", () => {
  const run = history()
    .acquire(0, "A")
    .stock(2, "A", "read")
    .fault(3, "late-write", { client: "A", ms: 1500 })
    .release(100, "A")
    .acquire(1100, "B")
    .stock(1102, "B", "read")
    .stock(1200, "B", "write")
    .release(1200, "B")
    .stock(1600, "A", "write", { late: true });
  expect(run.kinds()).toEqual(["lost-update limit late-write"]);
});

it("does not blame two calls that wake from one pause at the same instant", () => {
  const run = history()
    .acquire(0, "A")
    .stock(2, "A", "read")
    .call(50, "A#2")
    .fault(100, "pause", { client: "A", forMs: 1500 })
    .set(1500, "A#2")
    .enter(1600, "A#2")
    .stock(1600, "A#2", "read")
    .stock(1600, "A", "write")
    .exit(1600, "A")
    .stock(1700, "A#2", "write");
  expect(run.kinds()).toEqual(["lost-update limit pause"]);
});
