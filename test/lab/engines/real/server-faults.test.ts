import { expect, it } from "vitest";
import type { Fault } from "../../../../lab/model/faults.js";
import { canJumpClocks } from "../../../../lab/system/programs.js";
import {
  A,
  at,
  client,
  command,
  describeReal,
  eventsOf,
  expectInOrder,
  keysOf,
  LONG_TTL_MS,
  planOf,
  READ,
  SCRIPTED,
  START,
  script,
  TRY_ONCE,
  useEngine,
} from "./harness.js";

const HOUR_MS = 3_600_000;

describeReal("faults of real servers", () => {
  const { run } = useEngine();

  it("empties the script cache", async () => {
    const sha = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
    const commands = script(
      [
        ["eval", "return 1", "0"],
        ["evalsha", sha, "0"],
      ],
      [["evalsha", sha, "0"]],
    );
    const history = await run(SCRIPTED, planOf(A, [{ kind: "script-flush", when: READ }]), commands);
    expect(eventsOf(history, "command").map(({ reply }) => reply)).toEqual([
      "1",
      "1",
      expect.stringMatching(/NOSCRIPT/),
    ]);
  });

  it("stalls a server", async () => {
    const history = await run(
      TRY_ONCE,
      planOf(A, [{ kind: "server-stall", when: command("A", "before"), forMs: 100 }]),
    );
    expectInOrder(history, "server-stall", "heal", "A set OK");
  });

  it.each([false, true])("brings a server back with its data, or empty (replicas: %s)", async (replicas) => {
    const down = await run(TRY_ONCE, planOf(A, [{ kind: "server-down", when: READ, forMs: 100 }], { replicas }));
    expectInOrder(down, "server-down", "heal", "A eval 1");
    const empty = await run(TRY_ONCE, planOf(A, [{ kind: "restart-empty", when: READ }], { replicas }));
    expectInOrder(empty, "restart-empty", "keys", "heal", "A eval 0");
    expect(eventsOf(empty, "command").at(-1)?.changes).toEqual([]);
  });

  it("evicts the keys that expire, and no others", async () => {
    const commands = script(
      [
        ["set", "kept", "1"],
        ["set", "a", "1", "EX", "600"],
        ["set", "b", "1", "EX", "600"],
      ],
      [["del", "kept"]],
    );
    const history = await run(SCRIPTED, planOf(A, [{ kind: "eviction", when: READ }]), commands);
    expect(keysOf(history)).toEqual([["kept"]]);
  });

  it("deletes a holder's key, in any database", async () => {
    const plan = planOf(A, [{ kind: "force-unlock", client: "A", when: READ }]);
    expectInOrder(await run(TRY_ONCE, plan, { DATABASE: "3" }), "force-unlock", "keys", "A eval 0");
  });

  it("keeps a lock through two failovers with no lag", async () => {
    const faults: Fault[] = [
      { kind: "failover", when: at("A", "enter") },
      { kind: "failover", when: READ },
    ];
    const history = await run(TRY_ONCE, planOf(A, faults, { replicas: true }));
    expect(keysOf(history)).toEqual([["stock"], ["stock"]]);
    expectInOrder(history, "A eval 1");
  });

  it("loses a lock that a lagging replica never got", async () => {
    const faults: Fault[] = [
      { kind: "replication-lag", when: START, ms: 1500 },
      { kind: "failover", when: command("A", "after") },
    ];
    const history = await run(TRY_ONCE, planOf(A, faults, { replicas: true }));
    expect(keysOf(history)).toEqual([[]]);
    expectInOrder(history, "A set OK", "failover", "A set OK");
  });

  it("keeps a lag in force for the replica that follows a failover", async () => {
    const faults: Fault[] = [
      { kind: "replication-lag", when: START, ms: 1500 },
      { kind: "failover", when: START },
      { kind: "failover", when: READ },
    ];
    expect(keysOf(await run(TRY_ONCE, planOf(A, faults, { replicas: true })))).toEqual([[], []]);
  });

  it("has the replica follow a restarted master", async () => {
    const faults: Fault[] = [
      { kind: "restart-empty", when: START },
      { kind: "failover", when: READ },
    ];
    expect(keysOf(await run(TRY_ONCE, planOf(A, faults, { replicas: true })))).toEqual([[], ["stock"]]);
  });

  it("lets others' commands pass while WAIT blocks on a lagging replica", async () => {
    const clients = [client("A"), { name: "B", tasks: [{ holdMs: 0, key: "other", start: command("A", "after") }] }];
    const plan = planOf(clients, [{ kind: "replication-lag", when: START, ms: 1000 }], {
      replicas: true,
      waitMs: 1000,
    });
    expectInOrder(await run("locks/wait-replica.ts", plan), "A set OK", "B set OK", "A wait 1", "A enter");
  });

  it.runIf(canJumpClocks())("jumps a server's clock, and blames no command for what runs out", async () => {
    const history = await run(TRY_ONCE, planOf(A, [{ kind: "server-clock-jump", when: READ, byMs: HOUR_MS }]));
    expect(eventsOf(history, "command").at(-1)).toMatchObject({ reply: "0", changes: [] });
    const back = await run(TRY_ONCE, planOf(A, [{ kind: "server-clock-jump", when: START, byMs: -HOUR_MS }]));
    const [set] = eventsOf(back, "command");
    const leaseMs = (set?.changes[0]?.expiresAt ?? 0) - (set?.time ?? 0);
    expect(Math.abs(leaseMs - (LONG_TTL_MS - HOUR_MS))).toBeLessThanOrEqual(set?.doubtMs ?? 0);
  });

  it("hits only the nodes that a fault names", async () => {
    const plan = planOf(A, [{ kind: "server-down", nodes: [1, 3], when: START, forMs: 1000 }], { waitMs: 1000 });
    const history = await run("locks/redlock.ts", plan);
    const heal = eventsOf(history, "heal")[0]?.time ?? 0;
    const nodes = eventsOf(history, "command", "A")
      .filter(({ time }) => time < heal - 200)
      .map(({ node }) => node);
    expect([...new Set(nodes)].sort()).toEqual([0, 2, 4]);
  });
});
