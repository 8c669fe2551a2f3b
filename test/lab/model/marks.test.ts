import { expect, it } from "vitest";
import type { KeyState } from "../../../lab/model/keys.js";
import { isLock } from "../../../lab/model/marks.js";
import { history } from "../../support/history-builder.js";

it("ends a mark when its key expires", () => {
  expect(history().set(0, "A").trial(2000).marks).toMatchObject([{ writer: "A", end: { time: 1000, by: "expiry" } }]);
});

it("follows its writer's renewals", () => {
  expect(history().set(0, "A").set(500, "A").trial(2000).marks).toMatchObject([
    { renewals: [0, 500], end: { time: 1500 } },
  ]);
});

it("expires by the server's clock", () => {
  const { marks } = history().set(0, "A").fault(100, "server-clock-jump", { byMs: 600 }).trial(2000);
  expect(marks[0]?.end).toEqual({ time: 400, by: "expiry" });
});

it("takes for the lock what was learned to be, however it looks", () => {
  const run = history().learnedAs().set(0, "A", { value: "1", px: null }).set(0, "A", { key: "owner" });
  expect(run.trial().marks.filter(isLock)).toMatchObject([{ key: "stock" }]);
});

it("takes whatever has a lease for the lock, in a history that has nothing learned", () => {
  const run = history().set(0, "A", { px: null }).set(0, "A", { key: "owner" });
  expect(run.trial().marks.filter(isLock)).toMatchObject([{ key: "owner" }]);
});

it("ends a lease that clients time when it runs out, though it stays on the server", () => {
  const run = history().learnedAs({ endedBy: "clients" }).set(0, "A", { px: null }).set(2500, "B", { px: null });
  expect(run.trial().marks[0]).toMatchObject({ end: { time: 1000, by: "expiry" }, goneAt: 2500 });
});

it("takes the value that a release leaves for nobody's", () => {
  const run = history().learnedAs({ parts: [{ key: ["stock"], free: [[0, "free"]] }] });
  const { marks } = run.set(0, "A").set(10, "A", { value: "free" }).trial();
  expect(marks).toMatchObject([{ end: { time: 10, by: "command", replaced: false } }]);
});

it("does not renew one member of a sorted set when its client adds another", () => {
  const holders = (expiresAt: number, ...names: string[]): KeyState => ({
    key: "permits",
    type: "zset",
    items: names.map((name) => [name, "0"]),
    expiresAt,
  });
  const run = history()
    .command(0, "A", "zadd", holders(1000, "a"))
    .command(500, "A", "zadd", holders(1500, "a", "b"));
  expect(run.trial().marks.map(({ renewals }) => renewals)).toEqual([[0], [500]]);
});

it("leaves a member with its writer, whoever moves its score", () => {
  const scored = (score: string): KeyState => ({ key: "queue", type: "zset", items: [["a", score]], expiresAt: 1000 });
  const { marks } = history().command(0, "A", "zadd", scored("1")).command(10, "B", "zadd", scored("2")).trial();
  expect(marks).toMatchObject([{ writer: "A", value: "2" }]);
});
