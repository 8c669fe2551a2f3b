import { expect, it } from "vitest";
import { A, at, client, command, eventsOf, fixture, planOf, READ, SCRIPTED, START, script } from "./real/harness.js";

const repliesOf = (history, name?: string) =>
  eventsOf(history, "command", name).map(({ reply }) => /^\(error\) (\w+)/.exec(reply)?.[1] ?? reply);

/** What every engine must do alike. */
export function itFailsAsNetworksAndServersDo(run) {
  const socketLog = async (fault, holdMs = 0) => {
    const history = await run(fixture("socket-log"), planOf([client("A", undefined, holdMs)], [fault]));
    return eventsOf(history, "return", "A")[0].error;
  };

  it("refuses connections while a server is down", async () => {
    const log = await socketLog({ kind: "server-down", when: READ, forMs: 1500 }, 3000);
    expect(log).toBe("end ECONNREFUSED worked pong");
  });

  it.each([
    [false, "end worked pong"],
    [true, "ECONNRESET worked pong"],
  ])("closes a connection in order, or resets it (abrupt: %s)", async (abrupt, log) => {
    expect(await socketLog({ kind: "reset", client: "A", when: READ, abrupt }, 1000)).toBe(log);
  });

  it("tells a client nothing of a vanished server, until it speaks to the one that is back", async () => {
    const log = await socketLog({ kind: "server-down", when: READ, forMs: 100, vanishes: true }, 2000);
    expect(log).toBe("worked ECONNRESET pong");
  });

  it.each([
    ["kill", "1"],
    ["client-vanish", "0"],
  ])("after a %s, a dead client's BLPOP leaves %s in the list", async (kind, length) => {
    const clients = [
      client("B", { on: "fault", kind, plusMs: 1000 }),
      { name: "A", tasks: [{ holdMs: 0, key: "waiter" }] },
    ];
    const fault = { kind, client: "A", when: { ...command("A", "before"), plusMs: 500 } };
    const history = await run(fixture("list-waiter"), planOf(clients, [fault]));
    expect(repliesOf(history, "B").slice(0, 2)).toEqual(["1", length]);
  });

  const commands = script(
    [["set", "stock", "1"]],
    [
      ["get", "stock"],
      ["set", "stock", "2"],
      ["eval", "return redis.call('get', KEYS[1])", "1", "stock"],
      ["eval", "return redis.call('set', KEYS[1], 3)", "1", "stock"],
      ["del", "stock"],
    ],
  );
  it.each([
    ["OOM", ['"1"', "OOM", '"1"', "OOM", "1"]],
    ["READONLY", ['"1"', "READONLY", '"1"', "READONLY", "READONLY"]],
  ])("answers %s only where Redis does, and then recovers", async (error, replies) => {
    const clients = [...A, client("B", { on: "fault", kind: "server-error", plusMs: 2500 })];
    const plan = planOf(clients, [{ kind: "server-error", error, when: READ, forMs: 1500 }], { replicas: true });
    const history = await run(SCRIPTED, plan, commands);
    expect(repliesOf(history, "A")).toEqual(["OK", ...replies]);
    expect(repliesOf(history, "B")).toEqual(["OK", '"1"', "OK", '"2"', "OK", "1"]);
  });

  it("lets WATCH through where it answers BUSY", async () => {
    const plan = planOf(A, [{ kind: "error-reply", client: "A", when: START }]);
    const history = await run(SCRIPTED, plan, script([["watch", "stock"], ["unwatch"], ["get", "stock"]]));
    expect(repliesOf(history)).toEqual(["OK", "OK", "BUSY"]);
  });

  it("restarts a server that then answers LOADING, and keeps its data", async () => {
    const plan = planOf(
      [client("A", undefined, 500), client("B", { on: "fault", kind: "server-error", plusMs: 3000 })],
      [{ kind: "server-error", error: "LOADING", when: READ, forMs: 2000 }],
    );
    const env = { ...script([["incr", "stock"]], [["get", "stock"], ["dbsize"]]), IS_EAGER: "yes" };
    const history = await run(SCRIPTED, plan, env);
    expect(repliesOf(history, "A")).toEqual(["1", "LOADING", "LOADING"]);
    expect(repliesOf(history, "B")).toEqual(["2", '"2"', "1"]);
  });

  it("lets a client that waits for the load to end come back before its lease is over", async () => {
    const fault = { kind: "server-error", error: "LOADING", when: READ, forMs: 2500 };
    const history = await run("locks/set-nx-lua.ts", planOf([client("A", undefined, 500)], [fault], { ttlMs: 9000 }));
    expect(repliesOf(history, "A")).toEqual(["OK", "1"]);
  });

  it("shows clients a Cluster's replicas, which pass on what is published", async () => {
    const history = await run(fixture("replica-listener"), planOf(A, [], { deployment: "cluster" }));
    expect(eventsOf(history, "return", "A")[0].error).toBe("3 replicas heard hello");
  });

  it("takes a Cluster down for a time", async () => {
    const fault = { kind: "server-error", error: "CLUSTERDOWN", when: command("A", "before"), forMs: 400 };
    const replies = repliesOf(await run("locks/set-nx-lua.ts", planOf(A, [fault], { deployment: "cluster" })));
    // ioredis tries again on any node.
    expect([...new Set(replies)].filter((reply) => reply !== "MOVED")).toEqual(["CLUSTERDOWN", "OK", "1"]);
  });

  it("spreads a Cluster's slots, fails a script that reaches across, and loses only the master of the lock", async () => {
    // "apples" and its token are on different masters. "{olives}" and its token are on the third, which is the lock's.
    const holder = (name, key, start?) => ({ name, tasks: [{ holdMs: 0, key, start }] });
    const faults = [
      { kind: "replication-lag", when: START, ms: 3000 },
      { kind: "failover", when: { ...at("A", "return"), plusMs: 500 } },
    ];
    const plan = planOf([holder("B", "{olives}", at("A", "return")), holder("A", "apples")], faults, {
      deployment: "cluster",
    });
    const history = await run(fixture("undeclared-key"), plan);
    expect(eventsOf(history, "command", "A")[0]).toMatchObject({
      reply: expect.stringContaining("non local key"),
      changes: [{ key: "apples" }],
    });
    expect(repliesOf(history, "B")).toEqual(["1"]);
    expect(
      eventsOf(history, "keys")[0]
        .keys.map(({ key }) => key)
        .sort(),
    ).toEqual(["apples"]);
  });
}
