import { expect, it } from "vitest";
import { SessionWitness } from "../../lab/engines/real/services/session-witness.js";

/** Sessions "a" and "b" are those of clients A and B, and stay in the list. */
function watch() {
  const sessions = new Map([
    ["a", null],
    ["b", null],
  ]);
  let sighting = {};
  const lapsed = [];
  const witness = new SessionWitness({
    look: async () => sighting,
    ttlMs: 1000,
    epochMs: () => 0,
    lapsed: (_, keys) => lapsed.push(...keys),
  });
  witness.owners.set("a", "A").set("b", "B");
  async function write(session, entries, now = 0) {
    sighting = { entries, sessions, now };
    const changes = await witness.changes({ kind: "write", session }, session.toUpperCase(), now);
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
  await write("b", [{ key: "row", value: "B", expiresAt: 1000 }]);
  const renewed = [{ key: "row", value: "B", expiresAt: 1300, author: "b" }];
  expect(await write("a", renewed)).toEqual([]);
  expect(await write("b", renewed)).toEqual(["B"]);
});

it.each([
  ["removed within its TTL is released", 999, [], ["gone"], []],
  ["removed after its TTL has run out", 1000, [], [], ["row"]],
  ["replaced after its TTL has run out", 1000, [{ key: "row", value: "2", stampedAt: 1000 }], ["2"], ["row"]],
  ["that nobody touches stays", 5000, [{ key: "row", value: "1", stampedAt: 0 }], [], []],
])("a stamped row %s", async (_, now, entries, changes, ranOut) => {
  const { write, lapsed } = watch();
  await write("a", [{ key: "row", value: "1", stampedAt: 0 }]);
  expect(await write("a", entries, now)).toEqual(changes);
  expect(lapsed).toEqual(ranOut);
});
