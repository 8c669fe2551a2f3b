import { expect, it } from "vitest";
import type { Fault } from "../../../../lab/model/faults.js";
import { INJECTED_ERROR } from "../../../../lab/services/redis/busy.js";
import { canJumpClocks } from "../../../../lab/system/programs.js";
import {
  A,
  at,
  client,
  command,
  describeReal,
  eventsOf,
  expectInOrder,
  fixture,
  keysOf,
  outline,
  planOf,
  READ,
  SCRIPTED,
  START,
  script,
  TRY_ONCE,
  useEngine,
} from "./harness.js";

const HOUR_MS = 3_600_000;
const INCREMENTS = script(Array.from({ length: 6 }, () => ["incr", "count"]));

describeReal("faults of real clients and links", () => {
  const { run } = useEngine();

  it("pauses a client at a step, for longer than its lease", async () => {
    const plan = planOf(A, [{ kind: "pause", client: "A", when: READ, forMs: 200 }], { ttlMs: 100 });
    expectInOrder(await run("locks/set-nx-lua.ts", plan), "A read", "pause", "heal", "A write", "A eval 0");
  });

  it("kills a client, and sends a probe after what it left", async () => {
    const plan = planOf(A, [{ kind: "kill", client: "A", when: READ }]);
    const history = await run(SCRIPTED, plan, script([["incr", "count"]]));
    expect(outline(history)).not.toContain("A write");
    expectInOrder(history, "A read", "kill", "probe-1 incr 2", "probe-1 enter");
  });

  it("lands what a killed client had sent", async () => {
    const faults: Fault[] = [
      { kind: "delay", client: "A", direction: "requests", ms: 200, when: command("A", "before") },
      { kind: "kill", client: "A", when: { on: "fault", kind: "delay" } },
    ];
    const history = await run(TRY_ONCE, planOf(A, faults, { ttlMs: 300 }));
    expectInOrder(history, "delay", "kill", "heal", "A set OK");
  });

  it("holds the very command that set off a delay", async () => {
    const delay: Fault = { kind: "delay", client: "A", direction: "requests", ms: 100, when: command("A", "before") };
    expectInOrder(await run(TRY_ONCE, planOf(A, [delay])), "delay", "heal", "A set OK", "A enter");
  });

  it("cancels a call before its held reply leaves, before its release begins, and while it is paused", async () => {
    const lock = "test/whole/careful/locks/obeys-cancel.ts";
    const cancel = (when): Fault => ({ kind: "cancel", client: "A", when });
    const pause: Fault = { kind: "pause", client: "A", when: command("A", "after"), forMs: 50 };
    const plans = [[cancel(command("A", "after"))], [cancel(at("A", "exit"))], [pause, cancel(pause.when)]];
    const [acquire, release, paused] = await Promise.all(
      plans.map((faults) => run(lock, planOf(A, faults, { waitMs: 1000, experiment: { until: [at("A", "return")] } }))),
    );
    expect(outline(acquire)).toEqual(["A call", "A set OK", "cancel", "A return"]);
    expect(outline(release).slice(-3)).toEqual(["A exit", "cancel", "A return"]);
    expect(eventsOf(release, "fault")[0]?.cancelled).toEqual({ call: 0, phase: "release" });
    expectInOrder(paused, "pause", "cancel", "A return");
    expect(eventsOf(paused, "return")[0]?.error).toMatch(/aborted/);
  });

  it("holds a reply", async () => {
    const delay: Fault = { kind: "delay", client: "A", direction: "replies", ms: 100, when: command("A", "after") };
    const history = await run(TRY_ONCE, planOf(A, [delay]));
    const [fault, enter] = [eventsOf(history, "fault")[0], eventsOf(history, "enter")[0]];
    expect(enter?.time).toBeGreaterThan((fault?.time ?? Infinity) + 100);
  });

  it("makes each request late while a delay lasts", async () => {
    const when = command("A", "before");
    const delay: Fault = { kind: "delay", client: "A", direction: "requests", ms: 100, forMs: 400, when };
    const history = await run(TRY_ONCE, planOf(A, [delay]));
    const [set, release] = eventsOf(history, "command");
    expect(set?.time).toBeGreaterThanOrEqual((eventsOf(history, "fault")[0]?.time ?? Infinity) + 100);
    expect(release?.time).toBeGreaterThanOrEqual((set?.time ?? Infinity) + 100);
  });

  it("delivers in order what a partition held", async () => {
    const history = await run(
      SCRIPTED,
      planOf(A, [{ kind: "partition", client: "A", when: START, forMs: 100 }]),
      INCREMENTS,
    );
    expectInOrder(history, "partition", "heal", ...[1, 2, 3, 4, 5, 6].map((count) => `A incr ${count}`), "A enter");
  });

  it("heals a delay that holds replies for a dead client", async () => {
    const faults: Fault[] = [
      { kind: "delay", client: "A", direction: "replies", ms: 300, when: START },
      { kind: "kill", client: "A", when: { ...command("A", "after", "call", 6), plusMs: 10 } },
    ];
    expectInOrder(await run(SCRIPTED, planOf(A, faults), INCREMENTS), "delay", "heal");
  });

  it("lets a late client connect through a partition that was there first", async () => {
    const plan = planOf(
      [{ ...client("A"), late: true }],
      [{ kind: "partition", client: "A", when: START, forMs: 100 }],
    );
    expectInOrder(await run(TRY_ONCE, plan), "partition", "heal", "A set OK");
  });

  it("loses a command to a reset before it", async () => {
    const plan = planOf(A, [{ kind: "reset", client: "A", when: command("A", "before") }]);
    const history = await run(SCRIPTED, plan, script([["incr", "count"]], [["incr", "count"]]));
    expect(eventsOf(history, "command", "A").map(({ reply }) => reply)).toEqual(["1"]);
  });

  it("loses a reply to a reset after its command, which the client then resends", async () => {
    const faults: Fault[] = [
      { kind: "reset", client: "A", when: command("A", "after") },
      { kind: "force-unlock", client: "A", when: at("A", "return") },
    ];
    const history = await run(TRY_ONCE, planOf(A, faults));
    expectInOrder(history, "A set OK", "reset", "A set nil", "A return", "force-unlock");
    expect(keysOf(history)).toEqual([[]]);
  });

  it("refuses new connections while a reset lasts", async () => {
    const history = await run(TRY_ONCE, planOf(A, [{ kind: "reset", client: "A", when: READ, forMs: 300 }]));
    expectInOrder(history, "reset", "heal", "A eval 1");
  });

  it("fails one command, and none in a transaction", async () => {
    const commands = script([["multi"], ["incr", "count"], ["exec"], ["incr", "count"], ["incr", "count"]]);
    const history = await run(SCRIPTED, planOf(A, [{ kind: "error-reply", client: "A", when: START }]), commands);
    const replies = eventsOf(history, "command", "A").map(({ reply }) => reply.slice(0, 12));
    expect(replies).toEqual(["OK", "QUEUED", "[1]", `(error) ${INJECTED_ERROR}`.slice(0, 12), "2"]);
  });

  it.runIf(canJumpClocks())("jumps one client's clock, and not the lab's", async () => {
    const plan = planOf(
      [client("A"), client("B")],
      [{ kind: "client-clock-jump", client: "A", when: START, byMs: HOUR_MS }],
    );
    const history = await run(fixture("unruly"), plan, { CLOCK: "1" });
    const hoursAhead = (name: string) => (Number(eventsOf(history, "enter", name)[0]?.token) - Date.now()) / HOUR_MS;
    expect(hoursAhead("A")).toBeCloseTo(1, 1);
    expect(hoursAhead("B")).toBeCloseTo(0, 1);
    expect(eventsOf(history, "enter", "A")[0]?.time).toBeLessThan(history.endTime);
  });
});
