import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startRealEngine } from "../../../../../../lab/engines/real/real-engine.js";
import { judge } from "../../../../../../lab/judge/judge.js";
import { kindKey } from "../../../../../../lab/model/finding.js";
import { declarationSchema } from "../../../../../../lab/model/schemas/lock.js";
import {
  after,
  afterCommand,
  afterFault,
  at,
  cancel,
  client,
  kill,
  pause,
  reset,
} from "../../../../../../lab/model/verbs.js";
import { SILENCE_LIMITS } from "../../../../../../lab/system/silence.js";
import { scratchFolder } from "../../../../../support/cli.js";
import { keepHistory } from "../../../../../support/evidence.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../../../support/real-servers.js";
import { fixture, inScript } from "./support.js";

const TTL_MS = 1500;
const programOf = (command: string, env = {}) => ({ command, env, service: "redis", nodes: 1 });
const holder = (holdMs: number) => client("A", { holdMs });
const rival = client("B", { start: after("A", "read"), holdMs: 100, persistMs: 4 * TTL_MS });

describeWithPrograms(REAL_ENGINE, "a trial of a program", () => {
  let engine: Awaited<ReturnType<typeof startRealEngine>>;
  beforeAll(async () => {
    engine = await startRealEngine();
  });
  afterAll(() => engine.close());

  async function trial(program, clients, faults = [], more = {}) {
    const plan = { seed: 1, ttlMs: TTL_MS, waitMs: 3 * TTL_MS, clients, faults, ...more };
    const history = await engine
      .run(typeof program === "string" ? programOf(program) : program, plan)
      .then(keepHistory);
    const of = (type: string, name?: string) =>
      history.events.filter((event) => event.type === type && (!name || event.client === name));
    const kinds = judge(history, declarationSchema.parse({ name: "fixture" })).kinds.map(kindKey);
    return { ...history, of, kinds };
  }

  it.concurrent.each([
    [["dies"], /ended \(exit code 7\)\. Its standard error ends with `no way into redis:\/\/:any@cache`/],
    [["leaves"], /printed `{"type":"done","call":0}`, before it was told to release/],
    [["lost"], /printed `{"type":"lost","call":0}`, though it had not printed "acquired" with "signs": true/],
  ])("refuses a program that is %s, and quotes it", async (words, message) => {
    const { problem } = await trial(inScript(fixture(...words)), [holder(2 * TTL_MS)]);
    expect(problem).toEqual({ kind: "lock-file", message: expect.stringMatching(message) });
    expect(problem.message).not.toContain("program.mjs");
  });

  it.concurrent.each([
    ["spins", { spinMs: 500 }, "lock-file", /used 500 ms of CPU time without a "pong"/],
    ["freezes", { spinMs: 500, giveUpMs: 4000 }, "harness", /waiting 4\.0 s for a "pong"\. The lab cannot tell/],
  ])("ends a program that %s, and blames it only for CPU time", async (word, limits, kind, message) => {
    const own = await startRealEngine("real", "redis", { ...SILENCE_LIMITS, ...limits });
    const plan = { seed: 1, ttlMs: TTL_MS, waitMs: 3 * TTL_MS, clients: [holder(2 * TTL_MS)], faults: [] };
    const program = programOf(fixture(word), { FREEZE_MS: "Infinity" });
    const { problem } = await own
      .run(program, plan)
      .then(keepHistory)
      .finally(() => own.close());
    expect(problem).toEqual({ kind, message: expect.stringMatching(message) });
    expect(problem.message).not.toContain("program.mjs");
  });

  it.concurrent.each([
    ["sentinel", []],
    ["cluster", ["(error) MOVED 3902 127.0.0.1:7001"]],
  ])("leads each client to the master by its own link, under %s", async (deployment, redirection) => {
    const next = client("B", { start: after("A", "return"), holdMs: 0 });
    const { of, kinds } = await trial(fixture(), [holder(0), next], [], { deployment });
    for (const name of ["A", "B"])
      expect(of("command", name).map(({ reply }) => reply)).toEqual([...redirection, "OK", ...redirection, "1"]);
    expect(kinds).toEqual([]);
  });

  it.concurrent("does no work while the program is paused", async () => {
    const { of, events, kinds } = await trial(
      fixture("signs"),
      [holder(600), rival],
      [pause({ client: "A", when: after("A", "read", { plusMs: 200 }), forMs: 2 * TTL_MS })],
    );
    const [[{ time: from }], [{ time: to }]] = [of("fault"), of("heal")];
    const [enteredAt, leftAt] = [of("enter", "B")[0].time, of("exit", "B")[0].time];
    expect(from < enteredAt && leftAt < to).toBe(true);
    expect(events.filter(({ client, time }) => client === "A" && time >= enteredAt && time <= leftAt)).toEqual([]);
    expect(kinds).toEqual(["overlap limit pause", "lost-update limit pause"]);
  });

  it.concurrent("sees a program that freezes by itself as stalled, and takes no claim from its stale answer", async () => {
    const frozen = programOf(fixture("signs", "freezes"), { FREEZE_MS: String(2 * TTL_MS) });
    const { of, kinds } = await trial(frozen, [
      holder(TTL_MS),
      { ...rival, tasks: [{ ...rival.tasks[0], holdMs: 0 }] },
    ]);
    expect(Math.max(...of("stall", "A").map(({ ms }) => ms))).toBeGreaterThan(TTL_MS);
    expect(kinds.map((kind) => kind.split(" ", 2).join(" "))).toEqual(["overlap limit", "lost-update limit"]);
  });

  it.concurrent("sees the stall of a program that is killed before it wakes", async () => {
    const frozen = programOf(fixture("freezes"), { FREEZE_MS: "Infinity" });
    const late = client("B", { ...rival.tasks[0], holdMs: TTL_MS });
    const faults = ["A", "B"].map((name) => kill({ client: name, when: after("B", "read") }));
    const { of } = await trial(frozen, [holder(2 * TTL_MS), late], faults);
    const [{ time }] = of("enter", "B");
    expect(of("stall", "A").filter((stall) => stall.time < time && time < stall.time + stall.ms)).not.toEqual([]);
  });

  it.concurrent("holds a program to what it claims", async () => {
    const longRival = client("B", { ...rival.tasks[0], holdMs: TTL_MS / 2 });
    const { kinds } = await trial(fixture("signs", "boasts"), [holder(2 * TTL_MS), longRival]);
    expect(kinds).toContainEqual(expect.stringMatching(/^overlap bug/));
  });

  it.concurrent.each([
    ["lost", ["signs", "lost"], "aborted"],
    ["invalid", ["signs"], "invalid"],
  ])("ends the work without a write on %s", async (_, words, how) => {
    const { of } = await trial(fixture(...words), [holder(4 * TTL_MS)], [], { heed: how === "invalid" });
    expect(of("exit", "A")).toMatchObject([{ how }]);
    expect(of("write")).toEqual([]);
    expect(of("return", "A")).toHaveLength(1);
  });

  it.concurrent("releases a lost call only after the call that its work was making", async () => {
    const ORDERS = join(scratchFolder(), "orders");
    const nested = [client("A", { holdMs: 4, innerKey: "stock" })];
    const { of } = await trial(programOf(fixture("signs", "lost"), { ORDERS }), nested);
    const releases = readFileSync(ORDERS, "utf8").match(/(?<="release","call":)\d/g);
    expect([of("exit")[0].how, releases]).toEqual(["aborted", ["1", "0"]]);
  });

  it.concurrent("takes a killed program out of the work", async () => {
    const { of, kinds, problem } = await trial(
      fixture(),
      [holder(300), rival],
      [kill({ client: "A", when: after("A", "read") })],
    );
    expect(of("write").map(({ client }) => client)).toEqual(["B"]);
    expect([kinds, problem]).toEqual([[], undefined]);
  });

  it.concurrent("fences by tokens beyond 2^53", async () => {
    const { of } = await trial(
      fixture("token"),
      [holder(50), client("B", { start: afterFault("pause"), holdMs: 50 })],
      [pause({ client: "A", when: after("A", "worked"), forMs: 2 * TTL_MS })],
    );
    expect(["A", "B"].map((name) => of("enter", name)[0].token)).toEqual([
      "1152921504606846977",
      "1152921504606846978",
    ]);
    expect(of("write").map(({ client, accepted }) => `${client} ${accepted}`)).toEqual(["B true", "A false"]);
  });

  it.concurrent("takes an error of the library as an outcome, and an exit after a fault as a crash", async () => {
    const faults = [reset({ client: "A", when: at(0), forMs: 500 })];
    const late = [client("A", { start: afterFault("reset"), holdMs: 1 })];
    const [careful, fragile] = await Promise.all([
      trial(fixture(), late, faults),
      trial(fixture("fragile"), late, faults),
    ]);
    expect([careful.kinds, typeof careful.of("return")[0].error]).toEqual([[], "string"]);
    expect(fragile.kinds).toEqual(["crash bug process-exit"]);
    expect(fragile.of("crash")[0].message).toBe("exit code 7");
    const [{ summary }] = judge(fragile, declarationSchema.parse({ name: "fixture" })).findings();
    expect(summary).toContain("A's process ended (exit code 7)");
  });

  it("cancels an acquire before its held reply leaves, and a release once it is ordered", async () => {
    const ORDERS = join(scratchFolder(), "orders");
    const faults = [afterCommand("A"), after("A", "exit")].map((when) => cancel({ client: "A", when }));
    const tasks = [
      { holdMs: 1, key: "till" },
      { start: after("A", "return"), holdMs: 1 },
    ];
    const experiment = { until: [after("A", "return", { round: 2 })] };
    const { of } = await trial(programOf(fixture(), { ORDERS }), [{ name: "A", tasks }], faults, { experiment });
    expect(of("return").map(({ error }) => error)).toEqual(["cancelled", undefined]);
    const orders = readFileSync(ORDERS, "utf8").trim().split("\n").map(JSON.parse);
    expect(orders.slice(1, 6).map(({ type, call }) => `${type} ${call}`)).toEqual([
      "acquire 0",
      "cancel 0",
      "acquire 1",
      "release 1",
      "cancel 1",
    ]);
  });

  it.each([
    ["says closed", [], 1],
    ["exits", ["once"], 2],
  ])("uses a process again only with its word: one that %s", async (_, words, processes) => {
    const ORDERS = join(scratchFolder(), "orders");
    const program = programOf(fixture(...words), { ORDERS, CACHE: "{host}" });
    const nested = [client("A", { holdMs: 4, innerKey: "till" })];
    for (const _ of [1, 2]) expect((await trial(program, nested)).of("enter")).toHaveLength(2);
    const orders = readFileSync(ORDERS, "utf8").trim().split("\n").map(JSON.parse);
    expect(new Set(orders.map(({ pid }) => pid)).size).toBe(processes);
    const each = [
      { type: "connect", ttlMs: TTL_MS, env: { CACHE: "127.0.0.1", REDIS_HOST: "127.0.0.1" } },
      { type: "acquire", call: 0, thread: 0, key: "stock" },
      { type: "acquire", call: 1, thread: 0, key: "till" },
      { type: "release", call: 1, thread: 0, threw: false },
      { type: "release", call: 0, thread: 0, threw: false },
      { type: "close" },
    ];
    expect(orders).toMatchObject([...each, ...each]);
  });
});
