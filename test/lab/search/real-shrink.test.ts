import { expect, it, vi } from "vitest";
import { after, client, pause } from "../../../lab/model/verbs.js";
import { summaryOf } from "../../../lab/runner/summary.js";
import { evidenceFor } from "../../../lab/search/evidence.js";
import { RealShrinker } from "../../../lab/search/real-shrink.js";
import { Reruns } from "../../../lab/search/reruns.js";
import { Tally } from "../../../lab/search/tally.js";
import { history } from "../../support/history-builder.js";

const declaration = { nodes: 1, permits: 1, renews: false, survives: [], fair: false };
const plan = {
  seed: 1,
  ttlMs: 1000,
  waitMs: 3000,
  clients: ["A", "B", "C", "D"].map((name) => client(name, { holdMs: 100 })),
  faults: [pause({ client: "D", when: after("D", "read"), forMs: 10 })],
};

/** A real trial in which, if it shows anything, A and B are inside together and both sell. */
function trialOf(plan, shows: boolean) {
  const built = history().call(0, "A").enter(1, "A").stock(2, "A", "read");
  if (shows) built.call(3, "B").enter(4, "B").stock(5, "B", "read").stock(6, "B", "write").stock(7, "A", "write");
  return { ...built.trial().history, engine: "real", plan };
}

function searchWith(run) {
  const tally = new Tally(1, 1);
  tally.add(plan, 0, summaryOf(trialOf(plan, true), declaration));
  const groups = [...tally.groups.values()];
  expect(groups.map(({ kind }) => kind.check)).toEqual(["overlap", "lost-update"]);
  return {
    groups,
    reruns: new Reruns({ runner: { engine: "real", parallelism: 3, trace: run }, lock: { declaration, program: {} } }),
  };
}

it("tries simpler plans side by side, and each once for all the findings that share it", async () => {
  const tried: string[] = [];
  let [running, most] = [0, 0];
  const { groups, reruns } = searchWith(async (_, candidate) => {
    tried.push(JSON.stringify(candidate));
    most = Math.max(most, ++running);
    await new Promise(setImmediate);
    running--;
    return trialOf(candidate, candidate.clients[0].name === "A" && candidate.clients[1]?.name === "B");
  });
  const smallest = { ...plan, clients: plan.clients.slice(0, 2), faults: [] };
  expect((await evidenceFor(groups, reruns)).map((found) => found.history.plan)).toEqual([smallest, smallest]);
  expect(most).toBe(3);
  expect(tried.filter((text) => JSON.parse(text).clients.length < 2)).toEqual([]);
  expect(new Set(tried).size).toBe(tried.length);
});

it("reports a finding that never shows again from the history that showed it", async () => {
  const { groups, reruns } = searchWith(async (_, candidate) => trialOf(candidate, false));
  const [overlap] = await evidenceFor(groups, reruns);
  expect(overlap).toMatchObject({ check: "overlap", history: groups[0].shown });
});

it("does not wait for a trial that outlasts its time", async () => {
  const run = vi.fn(() => new Promise(() => {}));
  const { groups, reruns } = searchWith(run);
  const [{ kind, shown }] = groups;
  expect(await new RealShrinker(reruns, shown.endTime + 500).smallest(kind, shown)).toBe(shown);
  expect(run).toHaveBeenCalled();
});

it("spends no real trial on a limit", async () => {
  const run = vi.fn();
  const { groups, reruns } = searchWith(run);
  await evidenceFor([{ ...groups[0], kind: { ...groups[0].kind, blame: "limit" } }], reruns);
  expect(run).not.toHaveBeenCalled();
});
