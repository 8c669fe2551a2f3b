import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type KeyState, withoutDueFields } from "../../../../../lab/model/keys.js";
import { BLOCKED, NO_REPLY, type ReplicationBatch } from "../../../../../lab/services/redis/model/contract.js";
import { Model, START } from "./model.js";
import { CLIENTS, sequences } from "./steps.js";

const names = (states: KeyState[]) => states.map(({ key }) => key);
const byName = (states: Iterable<KeyState>) => Object.fromEntries([...states].map((state) => [state.key, state]));

function withReplica() {
  const master = new Model();
  const batches: ReplicationBatch[] = [];
  master.replicate = (batch) => batches.push(batch);
  return { master, batches };
}

it("lets an observer and a replica each follow every write", () => {
  const property = fc.property(sequences(), (steps) => {
    const { master, batches } = withReplica();
    const replica = new Model();
    const observed = new Map<string, KeyState>();
    const clients = Array.from({ length: CLIENTS }, () => master.connect());
    for (const step of steps) {
      if ("jumpMs" in step) replica.clock = master.clock += Math.abs(step.jumpMs);
      else if ("args" in step && clients[step.client]?.send(step.args) === BLOCKED)
        clients[step.client] = master.connect();
      for (const state of master.server.takeChanges()) observed.set(state.key, state);
    }
    for (const batch of batches) replica.server.apply(batch);
    const isLive = ({ type, expiresAt }: KeyState) => type !== "none" && (expiresAt ?? Infinity) >= master.clock;
    expect(byName([...observed.values()].map((state) => withoutDueFields(state, master.clock)).filter(isLive))).toEqual(
      byName(master.server.snapshot()),
    );
    expect(byName(replica.server.snapshot())).toEqual(byName(master.server.snapshot()));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

describe("takeChanges", () => {
  it("gives the last state of each written key once", () => {
    const model = new Model();
    const { send } = model.connect();
    for (const line of ["SET s 1", "SET s 2 PX 5", "SADD e m", "DEL e", "SELECT 2", "ZADD z 1.5 m"]) send(line);
    expect(model.server.takeChanges()).toEqual([
      { key: "s", type: "string", items: [["", "2"]], expiresAt: START + 5 },
      { key: "e", type: "none", items: [], expiresAt: null },
      { key: "db2:z", type: "zset", items: [["m", "1.5"]], expiresAt: null },
    ]);
    expect(model.server.takeChanges()).toEqual([]);
  });

  it("leaves out refused writes, expiry and faults", () => {
    const model = new Model();
    const { send } = model.connect();
    for (const line of ["SET short 1 PX 5", "SET long 1 PX 99", "SET kept 1", "SET doomed 1"]) send(line);
    model.server.takeChanges();
    model.clock += 6;
    for (const line of ["SET long 2 NX", "DEL short", "PEXPIRE none 1"]) send(line);
    model.server.evictVolatile();
    model.server.deleteKeys(["doomed"]);
    expect(model.server.takeChanges()).toEqual([]);
    expect(names(model.server.snapshot())).toEqual(["kept"]);
  });
});

it("keeps a key dead after expireDue, though the clock goes back", () => {
  const model = new Model();
  model.connect().send("SET k v PX 5");
  model.clock += 6;
  model.server.expireDue();
  model.clock = START;
  expect(model.server.snapshot()).toEqual([]);
});

describe("replication", () => {
  it("sends a script's writes as one batch, and faults too", () => {
    const { master, batches } = withReplica();
    const { send, evaluate } = master.connect();
    evaluate("redis.call('SET', 'a', 1, 'PX', 9) redis.call('SET', 'b', 1)");
    send("GET a");
    master.server.evictVolatile();
    master.server.deleteKeys(["b"]);
    expect(batches.map(({ keys }) => keys.map(({ key }) => key))).toEqual([["a", "b"], ["a"], ["b"]]);
  });

  it("replaces a server's keys with a copy in a full sync, without scripts", () => {
    const [master, replica] = [new Model(), new Model()];
    const { send } = master.connect();
    const sha = JSON.parse(String(send("SCRIPT LOAD return")));
    send("HSET h f 1");
    replica.connect().send("SET stale 1");
    const batch = master.server.fullSync();
    send("HSET h f 2");
    replica.server.apply(batch);
    expect(replica.server.snapshot()).toEqual([{ key: "h", type: "hash", items: [["f", "1"]], expiresAt: null }]);
    expect(replica.connect().send(`EVALSHA ${sha} 0`)).toContain("NOSCRIPT");
    master.server.flushScripts();
    expect(send(`EVALSHA ${sha} 0`)).toContain("NOSCRIPT");
  });

  it("keeps functions through SCRIPT FLUSH, replication and a restart, each time with fresh variables", () => {
    const { master, batches } = withReplica();
    const { send } = master.connect();
    const counter = "local n = 0 redis.register_function('count', function() n = n + 1 return n end)";
    send(["FUNCTION", "LOAD", `#!lua name=counter\n${counter}`]);
    master.server.flushScripts();
    expect([send("FCALL count 0"), send("FCALL count 0")]).toEqual(["1", "2"]);
    for (const batch of [...batches, master.server.fullSync()]) {
      const other = new Model();
      other.server.apply(batch);
      expect(other.connect().send("FCALL count 0")).toBe("1");
    }
    expect(batches).toHaveLength(1);
  });

  it("leaves out of WAIT a key that a real server would have reaped before the read", () => {
    const { master } = withReplica();
    master.connect().send("SET k v PX 5");
    master.clock += 500;
    const { send } = master.connect();
    expect([send("GET k"), send("WAIT 1 0")]).toEqual(["nil", "1"]);
  });

  it("holds WAIT until the client's last write is acknowledged", () => {
    const { master } = withReplica();
    const { send, inbox } = master.connect();
    send("SET a 1");
    send("SET b 1");
    expect(send("WAIT 1 100")).toBe(BLOCKED);
    master.server.acknowledge(1);
    expect(inbox).toEqual([]);
    master.server.acknowledge(2);
    expect([inbox, master.timers.size, send("WAIT 1 100")]).toEqual([["1"], 0, "1"]);
  });

  it("answers a WAIT that times out with the replicas that it has", () => {
    const { master } = withReplica();
    const { send, inbox } = master.connect();
    send("WAIT 2 100");
    master.fireTimers();
    master.replicate = undefined;
    send("WAIT 1 100");
    master.fireTimers();
    expect(inbox).toEqual(["1", "0"]);
  });
});

describe("blocking and pub/sub", () => {
  it("serves the longest waiter that is still connected, and times out the next", () => {
    const model = new Model();
    const clients = [model.connect(), model.connect(), model.connect()];
    for (const { send } of clients) expect(send("BLPOP l 1.1")).toBe(BLOCKED);
    clients[0]?.session.close();
    model.connect().send("RPUSH l x");
    expect([...model.timers].map(({ ms }) => ms)).toEqual([1100]);
    model.fireTimers();
    expect(clients.map(({ inbox }) => inbox)).toEqual([[], ['["l", "x"]'], ["nil"]]);
  });

  it("pushes messages until the subscriber closes", () => {
    const model = new Model();
    const [subscriber, publisher] = [model.connect(), model.connect()];
    expect(subscriber.send("PSUBSCRIBE c*")).toBe(NO_REPLY);
    expect(publisher.send("PUBLISH c1 hi")).toBe("1");
    subscriber.session.close();
    expect(publisher.send("PUBLISH c1 hi")).toBe("0");
    expect(subscriber.inbox).toEqual(['["psubscribe", "c*", 1]', '["pmessage", "c*", "c1", "hi"]']);
  });
});

describe("keyspace events", () => {
  it("announces a key and a field when they run out, with no timer unless someone listens", () => {
    const model = new Model();
    const { send } = model.connect();
    for (const line of ["SET k v PX 30", "HSETEX h PX 50 FIELDS 1 f v", "HSET h g v"]) send(line);
    const listener = model.connect();
    listener.send("PSUBSCRIBE __keyevent@0__:*");
    expect(model.timers.size).toBe(0);
    send("CONFIG SET notify-keyspace-events EA");
    model.server.takeChanges();
    const heard = () => listener.inbox.splice(0).at(-1);
    for (const [ms, event] of [
      [31, ':expired", "k"'],
      [20, ':hexpired", "h"'],
    ] as const) {
      expect([...model.timers].map((timer) => timer.ms)).toEqual([ms]);
      model.clock += ms;
      model.fireTimers();
      expect(heard()).toContain(event);
    }
    expect([model.timers.size, model.server.takeChanges()]).toEqual([0, []]);
    send("SET k v PX 30");
    model.server.evictVolatile();
    expect(heard()).toContain(':evicted", "k"');
  });
});

describe("lacks", () => {
  it.each([
    ["pfadd s a", "PFADD"],
    ["CLIENT KILL ID 1", "CLIENT KILL"],
    ["CONFIG SET maxmemory 1", "CONFIG SET maxmemory"],
    ["CONFIG SET notify-keyspace-events Km", "keyspace notifications of class m"],
  ])("reports %s, inside a transaction too", (line, what) => {
    const model = new Model();
    const { send } = model.connect();
    send("SET k v");
    expect(send(line)).toContain("(error)");
    expect(model.lacked).toEqual([what]);
    for (const next of ["MULTI", line, "EXEC"]) send(next);
    expect(model.lacked).toHaveLength(2);
  });

  it.each([
    ["redis.pcall('SORT', 'k')", "SORT"],
    ["pcall(function() return loadstring('') end)", "Lua's loadstring"],
    ["os.clock()", "os.clock"],
    ["redis.set_repl(redis.REPL_NONE)", "redis.set_repl"],
    ["while true do pcall(function() while true do end end) end", "a script that never ends"],
    ["while true do redis.call('TIME') end", "a script that never ends"],
    ["local s = ('x'):rep(2^20) while true do s = s .. s end", "a script that needs over 256 MB"],
  ])("reports the script %j, and runs the next", (script, what) => {
    const model = new Model();
    const { evaluate } = model.connect();
    evaluate(script);
    expect([model.lacked, evaluate("return 1")]).toEqual([[what], "1"]);
  });
});

describe("the shared Lua state", () => {
  it("shows a server nothing of the one before", () => {
    const probe = "return {math.random(1e6), tostring({}), #ARGV}";
    const first = new Model().connect().evaluate(probe);
    new Model().connect().evaluate("math.randomseed(9) ARGV[1] = 'left behind'");
    expect(new Model().connect().evaluate(probe)).toBe(first);
  });

  it("still runs a loaded script after thousands of others have pushed it out of the cache", () => {
    const { send, evaluate } = new Model().connect();
    const sha = JSON.parse(String(send(["SCRIPT", "LOAD", "return -1"])));
    for (let n = 0; n < 2500; n++) expect(evaluate(`return ${n}`)).toBe(String(n));
    expect(send(`EVALSHA ${sha} 0`)).toBe("-1");
  });
});
