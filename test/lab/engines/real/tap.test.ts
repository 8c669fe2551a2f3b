import { expect, it } from "vitest";
import {
  at,
  client,
  describeReal,
  eventsOf,
  expectInOrder,
  fixture,
  LONG_TTL_MS,
  planOf,
  useEngine,
} from "./harness.js";

describeReal("the tap", () => {
  const { run } = useEngine();
  const changesOf = async (commands: string[][]) => {
    // What it leaves behind brings a probe, a tenth of a TTL later.
    const plan = { ...planOf([client("A")]), ttlMs: 10_000 };
    const history = await run(fixture("scripted"), plan, { BEFORE: JSON.stringify(commands) });
    return eventsOf(history, "command", "A").map(({ changes }) => changes);
  };

  it.each(["ioredis", "ioredis5", "redis", "redis4"])("records %s's commands, and not its login", async (CLIENT) => {
    const history = await run(fixture("try-once"), planOf([client("A")]), { CLIENT, DATABASE: "2" });
    const [set, release, ...others] = eventsOf(history, "command");
    expect(set).toMatchObject({ client: "A", node: 0, reply: "OK" });
    expect(set?.changes).toMatchObject([{ key: "db2:stock", type: "string", items: [["", set?.args[2]]] }]);
    const leaseMs = (set?.changes[0]?.expiresAt ?? 0) - (set?.time ?? 0);
    expect(Math.abs(leaseMs - LONG_TTL_MS)).toBeLessThanOrEqual(set?.doubtMs ?? 0);
    expect(release).toMatchObject({ reply: "1", changes: [{ key: "db2:stock", type: "none" }] });
    expect(others).toEqual([]);
    expect(JSON.stringify(history)).not.toContain("secret");
  });

  it("sees each type of key, and a change of expiry alone", async () => {
    const changes = await changesOf([
      ["hset", "hash", "field", "é"],
      ["sadd", "set", "member"],
      ["zadd", "zset", "1.5", "member"],
      ["rpush", "list", "item"],
      ["hget", "hash", "field"],
      ["expire", "set", "600"],
    ]);
    expect(changes).toEqual([
      [{ key: "hash", type: "hash", items: [["field", "\xc3\xa9"]], expiresAt: null }],
      [{ key: "set", type: "set", items: [["member", ""]], expiresAt: null }],
      [{ key: "zset", type: "zset", items: [["member", "1.5"]], expiresAt: null }],
      [{ key: "list", type: "list", items: [], expiresAt: null }],
      [],
      [{ key: "set", type: "set", items: [["member", ""]], expiresAt: expect.any(Number) }],
    ]);
  });

  it("gives each of many concurrent writes its author, in trials that run at once", async () => {
    const clients = ["A", "B", "C"].map((name) => ({ name, tasks: [{ holdMs: 0, rounds: 15 }] }));
    const trials = Array.from({ length: 3 }, () => run(fixture("try-once"), planOf(clients)));
    for (const history of await Promise.all(trials)) {
      for (const { args, reply, changes } of eventsOf(history, "command")) {
        const expected = { OK: [{ items: [["", args[2]]] }], nil: [], 1: [{ type: "none" }] }[reply];
        expect(changes).toMatchObject(expected ?? reply);
      }
    }
  });

  it.each(["ioredis", "ioredis5"])("wakes a waiter that subscribes with %s", async (CLIENT) => {
    const plan = planOf([client("A", undefined, 300), client("B", at("A", "enter"))]);
    const history = await run(fixture("subscriber"), plan, { CLIENT });
    expectInOrder(history, "A subscribe OK", "A set OK", "A unsubscribe OK", "A exit", "B set OK", "B exit");
  });
});
