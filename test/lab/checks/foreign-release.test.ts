import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

it("blames a removal of a lock that is still claimed", () => {
  const run = history().acquire(0, "A").del(100, "B");
  expect(run.kinds()).toEqual(["foreign-release bug unchecked-release"]);
});

it("blames a takeover, and the overlap that follows", () => {
  const run = history().acquire(0, "A").acquire(100, "B");
  expect(run.kinds()).toEqual(["foreign-release bug takeover", "overlap bug takeover"]);
});

it("blames a takeover of a value that is a time", () => {
  const run = history().acquire(0, "A", { value: "1800000001000" }).set(100, "B", { value: "1800000001100" });
  expect(run.kinds()).toEqual(["foreign-release bug takeover"]);
});

it("blames a renewal by another client", () => {
  const run = history().acquire(0, "A").set(100, "B", { value: "A" });
  expect(run.kinds()).toEqual(["foreign-release bug unchecked-renewal"]);
});

it("lets others sweep a lease that is a TTL old", () => {
  const run = history().acquire(0, "A", { px: 5000, goodUntil: 1200 }).del(1100, "B");
  expect(run.kinds()).toEqual([]);
});

it("finds no harm once the holder has left", () => {
  const run = history().acquire(0, "A").exit(50, "A").del(100, "B");
  expect(run.kinds()).toEqual([]);
});

it("lets waiters write over a record beside the lock", () => {
  const run = history().learnedAs().acquire(0, "A").set(0, "A", { key: "last" }).set(100, "B", { key: "last" });
  expect(run.kinds()).toEqual([]);
});

it("does not take the lock for a record beside a longer-lived key", () => {
  const run = history().learnedAs().acquire(0, "A").set(0, "A", { key: "last", px: 60_000 }).set(100, "B");
  expect(run.kinds()).toEqual(["foreign-release bug takeover"]);
});

it("is a limit after a design fault", () => {
  const run = history().acquire(0, "A").fault(50, "client-clock-jump", { client: "B", byMs: 2000 }).del(100, "B");
  expect(run.kinds()).toEqual(["foreign-release limit client-clock-jump"]);
});

it.each([
  [899, ["foreign-release bug unchecked-release"]],
  [901, []],
])("takes a removal after %i ms of a lease that clients time for %j", (time, kinds) => {
  const run = history().learnedAs({ endedBy: "clients" }).acquire(0, "A", { px: null, goodUntil: 1000 }).del(time, "B");
  expect(run.kinds()).toEqual(kinds);
});

it("advises only the half of an owner check that the lock lacks", () => {
  const fixOf = (value: string, name: string) =>
    history()
      .acquire(0, "A", { value: "one" })
      .acquire(1100, "B", { value })
      .exit(1050, "A")
      .command(1200, "A", name, { key: "stock", type: "none", items: [], expiresAt: null })
      .findings()[0]?.fix;
  expect(fixOf("one", "eval")).toMatch(/^Every holder stores the same value/);
  expect(fixOf("two", "del")).toMatch(/^Compare the owner/);
  expect(fixOf("one", "del")).toMatch(/^Store a unique value, and compare/);
});

it("lets others take a lease that clients time once the server's clock has jumped past it", () => {
  const run = history().learnedAs({ endedBy: "clients" }).acquire(0, "A", { px: null });
  run.fault(50, "server-clock-jump", { byMs: 1000 }).acquire(100, "B", { px: null });
  expect(run.kinds()).toEqual(["overlap limit server-clock-jump"]);
});
