import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, it } from "vitest";
import { SILENCE_LIMITS } from "../../../../lab/system/silence.js";
import { at, client, describeReal, eventsOf, fixture, planOf, useEngine } from "./harness.js";

describeReal("the real engine's clients", () => {
  const { attempt, run } = useEngine();
  const plan = planOf([client("A")]);
  const UNRULY = fixture("unruly");
  const processOf = async (ACT: string) => eventsOf(await run(UNRULY, plan, { ACT }), "enter")[0]?.token;

  it("reuses a process, without the timers that a lock left in it", async () => {
    expect(await processOf("leaks-timer")).toBe(await processOf("nothing"));
  });

  it("lets a lock handle its own rejections, and does not reuse the process that has its handler", async () => {
    const first = await processOf("handles-rejection");
    expect(first).toBeDefined();
    expect(await processOf("nothing")).not.toBe(first);
  });

  it.each([
    ["throws", "uncaught-exception", "boom", "throw new Error"],
    ["rejects", "unhandled-rejection", "boom", "Promise.reject"],
    ["exits", "process-exit", "process.exit(3)", "process.exit(3)"],
  ])("records the crash of a lock that %s, and its line", async (ACT, how, message, line) => {
    const history = await run(UNRULY, plan, { ACT }, true);
    expect(eventsOf(history, "crash")).toMatchObject([{ client: "A", how, message }]);
    const { sites, events } = history.trace;
    const { lines, from, focus } = sites[events.find(({ kind }) => kind === "throw" || kind === "exit").site];
    expect(lines[focus.line - from]).toContain(line);
  });

  it("does not judge a trial whose client was killed from outside the plan", async () => {
    expect((await attempt(UNRULY, plan, { ACT: "dies" })).problem?.kind).toBe("harness");
  });

  it("stops a lock that dials an address it was not given", async () => {
    let connections = 0;
    const listener = createServer(() => connections++).listen(0, "127.0.0.1");
    await once(listener, "listening");
    const PORT = String((listener.address() as AddressInfo).port);
    const { problem } = await attempt(UNRULY, plan, { ACT: "dials", PORT });
    listener.close();
    expect(problem).toEqual({ kind: "lock-file", message: expect.stringContaining(`127.0.0.1:${PORT}`) });
    expect(connections).toBe(0);
  });
});

describeReal("a client that goes silent", () => {
  const hasty = useEngine({ ...SILENCE_LIMITS, spinMs: 500 });
  const impatient = useEngine({ ...SILENCE_LIMITS, giveUpMs: 3000 });
  const plan = planOf([client("A")]);
  const UNRULY = fixture("unruly");

  it.concurrent("is the lock's fault if it spins", async () => {
    const { problem } = await hasty.attempt(UNRULY, plan, { ACT: "spins" });
    expect(problem).toEqual({ kind: "lock-file", message: expect.stringContaining("busy for 500 ms of CPU time") });
  });

  it.concurrent("is waited for if it uses no CPU", async () => {
    expect(eventsOf(await hasty.run(UNRULY, plan, { ACT: "blocks", BLOCK_MS: "4000" }), "enter")).toHaveLength(1);
  });

  it.concurrent("is ended without blame if it never wakes", async () => {
    const { problem } = await impatient.attempt(UNRULY, plan, { ACT: "blocks", BLOCK_MS: "Infinity" });
    expect(problem).toEqual({ kind: "harness", message: expect.stringMatching(/client A was silent.*cannot tell/) });
  });

  it.concurrent("is not ended while the plan pauses it", async () => {
    await impatient.run(UNRULY, {
      ...plan,
      faults: [{ kind: "pause", client: "A", when: at("A", "read"), forMs: 5000 }],
    });
  });
});
