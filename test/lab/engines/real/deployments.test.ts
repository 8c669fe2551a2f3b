import { describe, expect, it } from "vitest";
import { judge } from "../../../../lab/judge/judge.js";
import type { Fault } from "../../../../lab/model/faults.js";
import type { History } from "../../../../lab/model/history.js";
import type { ClientPlan, Plan } from "../../../../lab/model/plan.js";
import type { Trigger } from "../../../../lab/model/trigger.js";
import { canJumpClocks } from "../../../../lab/system/programs.js";
import type { Guarantees } from "../../../../lab/trial/trial.js";
import {
  A,
  at,
  client,
  command,
  describeReal,
  eventsOf,
  expectInOrder,
  keysOf,
  planOf,
  READ,
  START,
  useEngine,
} from "./harness.js";

const LOCK = "locks/set-nx-lua.ts";
const PROMISES: Guarantees = { nodes: 1, permits: 1, renews: false, fair: false, survives: [] };
const DAY_MS = 86_400_000;
/** Longer than an election on the busiest machine. */
const HOLD_MS = 6000;
const ELECTED: Trigger = { on: "fault", kind: "failover" };
const LAG: Fault = { kind: "replication-lag", when: START, ms: HOLD_MS };
const FAILOVER: Fault = { kind: "failover", when: READ };
const HOLDER_AND_LATECOMER: ClientPlan[] = [
  client("A", undefined, HOLD_MS),
  { ...client("B", ELECTED, 500), late: true },
];

const findingsOf = (history: History): string[] =>
  judge(history, PROMISES).kinds.map(({ check, blame }) => `${blame} ${check}`);

describeReal("real Sentinel and Cluster", () => {
  const { run } = useEngine();

  describe.concurrent.each(["sentinel", "cluster"] as const)("%s", (deployment) => {
    const planFor = (clients: ClientPlan[], faults: Fault[] = []): Plan => planOf(clients, faults, { deployment });

    it("keeps a lock through a failover with no lag", async () => {
      const history = await run(LOCK, planFor(HOLDER_AND_LATECOMER, [FAILOVER]));
      expect(keysOf(history)).toEqual([["stock"]]);
      expectInOrder(history, "failover", "keys", "B set nil", "A eval 1");
      expect(findingsOf(history)).toEqual([]);
    });

    it("loses a lock that a lagging replica never got", async () => {
      const history = await run(LOCK, planFor(HOLDER_AND_LATECOMER, [LAG, FAILOVER]));
      expect(keysOf(history)).toEqual([[]]);
      expectInOrder(history, "failover", "keys", "B set OK", "B enter", "A eval 0");
      expect(findingsOf(history)).toEqual(["limit overlap", "limit lost-update"]);
    });

    it("runs no command between the loss of the master and the promotion", async () => {
      const failover: Fault = { kind: "failover", when: command("A", "before") };
      const eager: ClientPlan = { name: "A", tasks: [{ holdMs: 0 }, { holdMs: 0, key: "other", start: ELECTED }] };
      const history = await run(LOCK, planFor([eager], [failover]));
      expectInOrder(history, "failover", "keys", "A set OK");
      expect(keysOf(history)).toEqual([[]]);
      // A Cluster's other masters go on pointing to the lost one.
      const first = eventsOf(history, "command").find(({ reply }) => !reply.includes("MOVED"));
      expect(first?.time).toBeGreaterThan(eventsOf(history, "keys")[0]?.time ?? Infinity);
    });

    it("reports the master's commands and no others when all is calm", async () => {
      const plan = { ...planFor([client("A"), client("B", at("A", "return"))]), waitMs: 1000 };
      const history = await run("locks/watchdog.ts", plan);
      const commands = eventsOf(history, "command").map(({ client, node, args }) => `${client} ${node} ${args[0]}`);
      expect(commands).toEqual(["A 0 set", "A 0 eval", "B 0 set", "B 0 eval"]);
      expect(findingsOf(history)).toEqual([]);
    });

    it("holds one client's link, and fails its next command, while another's is free", async () => {
      const faults: Fault[] = [
        { kind: "partition", client: "A", when: command("A", "before"), forMs: 2000 },
        { kind: "error-reply", client: "A", when: READ },
      ];
      const other: ClientPlan = { name: "B", tasks: [{ holdMs: 0, key: "other", start: command("A", "before") }] };
      const history = await run(LOCK, planOf([...A, other], faults, { deployment, ttlMs: 1000 }));
      expectInOrder(history, "partition", "B set OK", "heal", "A set OK", "error-reply");
      expect(eventsOf(history, "command", "A").at(-1)?.reply).toMatch(/BUSY/);
    });

    it.runIf(canJumpClocks())("jumps the master's clock with no failover, and the new master's after one", async () => {
      const faults: Fault[] = [
        { kind: "server-clock-jump", when: READ, byMs: DAY_MS },
        { kind: "failover", when: at("A", "return") },
        { kind: "server-clock-jump", when: at("B", "read"), byMs: DAY_MS },
      ];
      const history = await run(LOCK, planFor([client("A", undefined, 500), client("B", ELECTED)], faults));
      const jump = "server-clock-jump";
      expectInOrder(history, jump, "A eval 0", "failover", "keys", "B set OK", jump, "B eval 0");
      expect(findingsOf(history)).toEqual([]);
    });

    it.runIf(deployment === "sentinel")("lets the old master serve one client in a split brain", async () => {
      const history = await run(LOCK, planFor(HOLDER_AND_LATECOMER, [LAG, { ...FAILOVER, reachedBy: "A" }]));
      expectInOrder(history, "failover", "keys", "B set OK", "B enter", "A eval 1");
      expect(eventsOf(history, "command", "A").at(-1)?.changes).toEqual([]);
      expect(findingsOf(history)).toEqual(["limit overlap", "limit lost-update"]);
    });
  });
});
