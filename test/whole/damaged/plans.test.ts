import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { judge } from "../../../lab/judge/judge.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import { readSavedPlan } from "../../../lab/loading/saved-plan.js";
import { savedHistorySchema } from "../../../lab/model/schemas/history.js";
import { at, client, serverDown } from "../../../lab/model/verbs.js";
import { Lab } from "../../../lab/runner/lab.js";
import { whyCannotRun } from "../../../lab/runner/runner.js";
import { scratchFolder } from "../../support/cli.js";
import { damaged, JSON_SYNTAX, readOrRefused, runs } from "./damage.js";

const lab = new Lab(1);
afterAll(() => lab.close());

const SAVED = ["fenced.failover", "naive-del.wrong-release"].map((name) =>
  readFileSync(`test/fixtures/saved/format-1/${name}.plan.json`, "utf8"),
);

const onLinks = { client: "A", nodes: [0], forMs: 50 };
const WITH_EVERY_FIELD = {
  format: 1,
  lock: { name: "set-nx-lua", env: { NAME: "value" } },
  plan: {
    ...{ seed: 1, ttlMs: 1000, waitMs: 300, deployment: "standalone", replicas: true, heed: true, guard: "version" },
    clients: [
      { name: "A", tasks: [{ holdMs: 100, rounds: 2, restMs: 5, persistMs: 50, key: "one", innerKey: "two" }] },
      { name: "B", late: true, tasks: [{ holdMs: 10, start: { on: "fault", kind: "delay", plusMs: 1, orAtMs: 90 } }] },
    ],
    faults: [
      { kind: "delay", ...onLinks, direction: "replies", ms: 9, when: { on: "step", client: "A", step: "read" } },
      { kind: "server-clock-jump", nodes: { grantedTo: "A", count: 1 }, byMs: 70, when: { on: "time", atMs: 20 } },
      { kind: "failover", nodes: [0], when: { on: "time", atMs: 150 } },
      {
        kind: "partition",
        ...onLinks,
        when: { on: "command", client: "A", since: "exit", nth: 1, moment: "after", node: 0 },
      },
    ],
  },
};

test("a damaged plan is refused by name, or is read as written and runs to a history that opens", async () => {
  const path = join(scratchFolder(), "saved.plan.json");
  const [lock, runner] = await Promise.all([loadLock(lab, "set-nx-lua", {}), lab.runner("sim")]);
  const tally = { refused: 0, ran: 0 };
  await fc.assert(
    fc.asyncProperty(damaged([...SAVED, JSON.stringify(WITH_EVERY_FIELD, null, 2)], JSON_SYNTAX), async (bytes) => {
      writeFileSync(path, bytes, "latin1");
      const saved = await readOrRefused(readSavedPlan(path), path);
      if (!saved) tally.refused++;
      if (!saved || whyCannotRun({ runner, lock }, saved.plan)) return;
      tally.ran++;
      expect(saved.plan).toEqual(JSON.parse(readFileSync(path, "utf8")).plan);
      const history = await runner.run(lock, saved.plan);
      expect(history.problem?.kind).not.toBe("harness");
      judge(history, lock.declaration).findings();
      expect(savedHistorySchema.safeParse({ ...history, lock: lock.declaration }).error).toBeUndefined();
    }),
    runs(600),
  );
  expect(Math.min(tally.ran, tally.refused)).toBeGreaterThan(50);
});

test("clients that reconnect for a week are stopped", async () => {
  const [lock, runner] = await Promise.all([loadLock(lab, "set-nx-lua", {}), lab.runner("sim")]);
  const faults = [serverDown({ when: at(0), forMs: 7 * 86_400_000 })];
  const plan = { seed: 1, ttlMs: 1000, waitMs: 3000, clients: [client("A", { holdMs: 1 })], faults };
  expect((await runner.run(lock, plan)).problem?.message).toContain("opened 50000 connections");
});
