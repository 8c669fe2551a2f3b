import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

it("accepts rising tokens", () => {
  const run = history().acquire(0, "A", { token: 1 }).release(100, "A").acquire(200, "B", { token: 2 });
  expect(run.kinds()).toEqual([]);
});

it("blames a repeated token", () => {
  const run = history().acquire(0, "A", { token: 1 }).release(100, "A").acquire(200, "B", { token: 1 });
  expect(run.kinds()).toEqual(["token-order bug repeated-token"]);
});

it("blames a falling token", () => {
  const run = history().acquire(0, "A", { token: 2 }).release(100, "A").acquire(200, "B", { token: 1 });
  expect(run.kinds()).toEqual(["token-order bug reordered-token"]);
});

it("compares tokens too large for a double", () => {
  const run = history()
    .acquire(0, "A", { token: "9007199254740992" })
    .release(100, "A")
    .acquire(200, "B", { token: "9007199254740993" });
  expect(run.kinds()).toEqual([]);
});

it("goes by the order of grants, and not of entries", () => {
  const run = history()
    .call(0, "A")
    .set(0, "A")
    .acquire(1100, "B", { token: 2 })
    .release(1200, "B")
    .enter(1300, "A", { token: 1 });
  expect(run.kinds()).toEqual([]);
});

it("blames a token that was drawn after a later grant", () => {
  const run = history()
    .call(0, "A")
    .set(0, "A")
    .acquire(1100, "B", { token: 1 })
    .release(1200, "B")
    .enter(1300, "A", { token: 2 });
  expect(run.kinds()).toEqual(["token-order bug reordered-token"]);
});

it("is a limit after a failover", () => {
  const run = history()
    .acquire(0, "A", { token: 1 })
    .release(100, "A")
    .acquire(200, "B", { token: 1 })
    .fault(150, "failover", {});
  expect(run.kinds()).toEqual(["token-order limit failover"]);
});
