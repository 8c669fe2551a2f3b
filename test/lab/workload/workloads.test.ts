import { expect, onTestFinished, test } from "vitest";
import { Director } from "../../../lab/engines/director/director.js";
import { judge } from "../../../lab/judge/judge.js";
import { declarationSchema } from "../../../lab/model/schemas/lock.js";
import { after, client, kill } from "../../../lab/model/verbs.js";
import { CALLS, runCall } from "../../../lab/workload/calls.js";
import { WORKLOADS } from "../../../lab/workload/workloads.js";

/** Each call charges a card once, with no lock at all. Nothing in it is the mutex's. */
function addCharging() {
  CALLS.charging = async (_lock, { client, call }, host) => {
    await host.step({ type: "write", time: host.now(), client, call });
    host.note({ type: "return", time: host.now(), client, call });
  };
  const explain = () => ({ summary: "Charged twice.", promise: "", climax: { text: "" }, clients: [], since: 0 });
  WORKLOADS.charging = {
    begin(host) {
      let charges = 0;
      return {
        serve({ client, call }) {
          host.record({ type: "write", time: host.now(), client, call, value: ++charges, accepted: true });
          return true;
        },
        afterPlan: () => host.end(),
      };
    },
    checks: [
      ({ history }) =>
        history.events
          .filter(({ value }) => value > 1)
          .map(({ time }) => ({ check: "invariant", blame: "bug", cause: "unknown", time, explain })),
    ],
  };
  onTestFinished(() => void [delete CALLS.charging, delete WORKLOADS.charging]);
}

/** A world with no servers, whose time passes only as its timers run. */
async function trialOf(plan) {
  let [now, history, timers] = [0, undefined, []];
  const world = {
    now: () => now,
    after(ms, run) {
      timers = [...timers, { at: now + ms, run }].sort((first, second) => first.at - second.at);
      return () => {};
    },
    connect: (_, done) => world.after(0, done),
    call: (order) =>
      runCall({}, order, { ...world, step: (step) => director.step(step), note: (note) => director.note(note) }),
    apply: (_, done) => done([]),
  };
  const director = new Director(plan, { engine: "sim", nodes: 1, roundTripMs: 1 }, world, (ended) => {
    history = ended;
  });
  director.start();
  while (!history) {
    const { at, run } = timers.shift();
    now = at;
    run();
    await new Promise(setImmediate);
  }
  return history;
}

test.each([
  ["two clients charge", [], ["invariant"]],
  ["a fault stops the second", [kill({ client: "B", when: after("A", "write") })], []],
])("another workload needs only its entries, and is judged by its own checks when %s", async (_, faults, checks) => {
  addCharging();
  const clients = [client("A", { holdMs: 0 }), client("B", { holdMs: 0, start: after("A", "return") })];
  const history = await trialOf({ workload: "charging", seed: 1, ttlMs: 1000, waitMs: 3000, clients, faults });
  expect(history.events.filter(({ type }) => type === "write").length).toBe(2 - faults.length);
  const { kinds } = judge(history, declarationSchema.parse({ name: "none" }));
  expect(kinds.map(({ check }) => check)).toEqual(checks);
});
