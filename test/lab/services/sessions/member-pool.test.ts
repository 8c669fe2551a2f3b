import pLimit from "p-limit";
import { afterEach, expect, it, vi } from "vitest";
import { ensembles } from "../../../../lab/services/sessions/ensemble.js";
import { LONGEST_IDLE_MS, MemberPool } from "../../../../lab/services/sessions/member-pool.js";
import { Scope } from "../../../../lab/system/scope.js";

afterEach(() => void vi.useRealTimers());

/** Servers that only note what is done to them. */
function site() {
  const servers = [];
  const startLastingServer = async ({ onDeath }) => {
    const told = [];
    const orders = ["freeze", "thaw", "kill", "restart", "dispose"].map((name) => [name, async () => told.push(name)]);
    servers.push({ port: servers.length, told, onDeath, ...Object.fromEntries(orders) });
    return servers.at(-1);
  };
  const clock = { now: () => 0, stalledFor: vi.fn() };
  return { servers, trial: () => ({ service: "etcd", scope: new Scope(), clock, fail: vi.fn(), startLastingServer }) };
}

/** Runs trials one after another, each with the effects that it is given. */
function service({ reuses = true } = {}) {
  const { servers, trial } = site();
  const state = { isEmpty: true, entries: [], term: "1" };
  const look = async () => ({ entries: state.entries, sessions: new Map(), term: state.term });
  const reuse = { clear: async () => state.isEmpty, isSpoiltBy: ({ key }) => key === "lasting" };
  const start = ensembles(1, () => ({ look, leader: async () => 1, close() {} }), reuses ? reuse : undefined);
  async function run(options = {}, ...effects) {
    const host = trial();
    const [node] = await start(host, { count: 1, ...options });
    for (const effect of effects) await (typeof effect === "string" ? node.apply({ type: effect }) : effect(node));
    await host.scope.close();
    return { ...host, node };
  }
  return Object.assign(state, { run, servers, told: () => servers.map(({ told }) => told.join()) });
}

it("starts a server for each trial of a service that cannot be cleared", async () => {
  const { run, told } = service({ reuses: false });
  await run();
  await run();
  expect(told()).toEqual(["dispose", "dispose"]);
});

it("thaws a kept server, and lets no late effect of its last trial reach it", async () => {
  const { run, told } = service();
  const { node } = await run({}, "stall");
  await run({ durable: true }, () => node.apply({ type: "stall" }));
  expect(told()).toEqual(["freeze,thaw"]);
});

it("brings back a lost leader, and keeps one server apart from three", async () => {
  const { run, told } = service();
  await run({ replicated: true }, "promote");
  await run();
  await run({ replicated: true });
  expect(told()).toEqual(["", "kill,restart", "", ""]);
});

it.each([
  ["was left stopped", ({ run }) => run({}, "stop")],
  ["had its clock moved", ({ run }) => run({ jumpsClock: true })],
  ["died while it was idle", ({ run, servers }) => run().then(() => servers[0].onDeath(new Error("gone")))],
  ["is not empty once cleared", (state) => Object.assign(state, { isEmpty: false }).run()],
  ["has had an entry that leaves a mark", (state) => Object.assign(state, { entries: [{ key: "lasting" }] }).run()],
])("ends a server that %s, and starts another", async (_, first) => {
  const state = service();
  await first(state);
  const { fail } = await state.run();
  expect(state.told()).toEqual([expect.stringContaining("dispose"), expect.any(String)]);
  expect(fail).not.toHaveBeenCalled();
});

it("gives a new server to a plan that restarts it empty", async () => {
  const { run, servers } = service();
  await run();
  await run({ empties: true });
  expect(servers).toHaveLength(2);
});

it("tells a kept server's death to the trial that has it now", async () => {
  const { run, servers } = service();
  const first = await run();
  const second = await run({}, () => servers[0].onDeath("gone"));
  expect([first.fail.mock.calls, second.fail.mock.calls]).toEqual([[], [["gone"]]]);
});

it("notes an election as a stall, unless a fault called for it", async () => {
  const state = service();
  const elect = (node) => {
    state.term += "1";
    return node.entry[0].tracker.catchUp();
  };
  const { clock } = await state.run({ replicated: true }, "promote", elect);
  expect(clock.stalledFor).not.toHaveBeenCalled();
  await state.run({ replicated: true }, elect);
  expect(clock.stalledFor).toHaveBeenCalled();
});

it("ends a server that no trial has wanted for a while", async () => {
  const { servers, trial } = site();
  const pool = new MemberPool(pLimit(1), { clear: async () => true });
  const loan = await pool.take(trial(), { size: 1, portsPerMember: 1 }, false);
  vi.useFakeTimers();
  await Object.assign(loan, { letGo: async () => true }).dispose();
  await vi.advanceTimersByTimeAsync(LONGEST_IDLE_MS - 1);
  expect(servers[0].told).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(servers[0].told).toEqual(["dispose"]);
});
