import { expect, it } from "vitest";
import { SessionTracker } from "../../../../lab/services/sessions/session-tracker.js";

/** Sessions "a" and "b" are those of clients A and B, and stay in the list. */
function watch() {
  const sessions = new Map([
    ["a", null],
    ["b", null],
  ]);
  let snapshot = {};
  const lapsed = [];
  const tracker = new SessionTracker({
    look: async () => snapshot,
    lapsed: (_, keys) => lapsed.push(...keys),
  });
  tracker.owners.set("a", "A").set("b", "B");
  async function write(session, entries, now = 0) {
    snapshot = { entries, sessions };
    const changes = await tracker.changes({ kind: "write", session }, session.toUpperCase(), now);
    return changes.map(({ items }) => items[0]?.[1] ?? "gone");
  }
  return { write, lapsed };
}

it("puts a connection's lock down to no other connection's command", async () => {
  const { write, lapsed } = watch();
  expect(await write("a", [{ key: "lock", value: "a", session: "a" }])).toEqual(["a"]);
  expect(await write("b", [])).toEqual([]);
  expect(lapsed).toEqual(["lock"]);
});

it("leaves a row for the command that a commit woke", async () => {
  const { write } = watch();
  await write("b", [{ key: "row", value: "B,1000" }]);
  const renewed = [{ key: "row", value: "B,1300", author: "b" }];
  expect(await write("a", renewed)).toEqual([]);
  expect(await write("b", renewed)).toEqual(["B,1300"]);
});

it("puts the removal of a row down to the command that made it, however old the row is", async () => {
  const { write, lapsed } = watch();
  await write("a", [{ key: "row", value: "1" }]);
  expect(await write("b", [], 60_000)).toEqual(["gone"]);
  expect(lapsed).toEqual([]);
});
