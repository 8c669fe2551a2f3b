import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { startRealEngine } from "../../../../../../lab/engines/real/real-engine.js";
import { declarationSchema } from "../../../../../../lab/model/schemas/lock.js";
import { after, client, kill, pause } from "../../../../../../lab/model/verbs.js";
import { getsOnWithNeighbours } from "../../../../../../lab/runner/neighbours.js";
import { scratchFolder } from "../../../../../support/cli.js";
import { keepHistory } from "../../../../../support/evidence.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../../../support/real-servers.js";
import { fixture } from "./support.js";

const planOf = (clients, faults = []) => ({ seed: 1, ttlMs: 1500, waitMs: 4500, clients, faults });

function programOf(...words: string[]) {
  const env = { ORDERS: join(scratchFolder(), "orders"), DECLARES: '{"manyClients":true}' };
  const orders = () => readFileSync(env.ORDERS, "utf8").trim().split("\n").map(JSON.parse);
  return { program: { command: fixture(...words), env, service: "redis", nodes: 1, isShared: true }, orders };
}

describeWithPrograms(REAL_ENGINE, "a program that serves many clients", () => {
  let engine: Awaited<ReturnType<typeof startRealEngine>>;
  beforeAll(async () => {
    engine = await startRealEngine();
  });
  afterAll(() => engine.close());

  it("shares a process between trials, but not within one, nor for a client that is paused or killed", async () => {
    const { program, orders } = programOf();
    const when = after("A", "read");
    const faults = [[], [], [pause({ client: "A", when, forMs: 100 })], [kill({ client: "A", when })]];
    const { promise: allReady, arrive } = barrier(faults.length);
    const histories = await Promise.all(
      faults.map((own, trial) => {
        const clients = ["A", "B"].map((name) => client(name, { holdMs: 50, key: `${name}${trial}` }));
        const began = () => arrive() ?? allReady;
        return engine.run(program, planOf(clients, own), undefined, false, { began }).then(keepHistory);
      }),
    );
    const sellers = histories.map(({ events }) => events.filter(({ type }) => type === "write").length);
    expect(sellers).toEqual([2, 2, 2, 1]);

    const acquires = orders().filter(({ type, key }) => type === "acquire" && key);
    const first = acquires.filter(({ key }, at) => acquires.findIndex((other) => other.key === key) === at);
    const together = (key) => first.filter(({ pid }) => pid === first.find((own) => own.key === key).pid);
    expect([together("A2").length, together("A3").length]).toEqual([1, 1]);
    expect(new Set(first.map(({ pid }) => pid)).size).toBe(4);
    for (const trial of [0, 1]) expect(together(`A${trial}`).map(({ key }) => key)).not.toContain(`B${trial}`);
    expect(new Set(acquires.map(({ pid, call }) => `${pid} ${call}`)).size).toBe(acquires.length);
  });

  it("ends a process in which a closed client goes on dialling", async () => {
    const { program, orders } = programOf("lingers");
    await engine.run(program, planOf([client("A", { holdMs: 1 })])).then(keepHistory);
    await vi.waitFor(() => expect(() => process.kill(orders()[0].pid, 0)).toThrow("ESRCH"), { timeout: 30_000 });
  });

  it.each([
    [[], true],
    [["global"], false],
  ])("finds by experiment whether its clients get on: %j", async (words, getsOn) => {
    const { program } = programOf(...words);
    const run = (plan, watcher) => engine.run(program, plan, undefined, false, watcher).then(keepHistory);
    expect(await getsOnWithNeighbours(run, planOf([]), declarationSchema.parse({ name: "fixture" }))).toBe(getsOn);
  });
});

function barrier(count: number) {
  let open: () => void;
  const promise = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { promise, arrive: () => void (--count === 0 && open()) };
}
