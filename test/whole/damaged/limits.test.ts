import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { check } from "../../../lab/logs/check.js";
import { refuseIfFarTooLarge } from "../../../lab/logs/read/estimate.js";
import { DESIGN_FAULTS } from "../../../lab/model/fault-kinds.js";
import { MAX_TRIAL_EVENTS, MAX_TTL_MS } from "../../../lab/model/limits.js";
import { declarationSchema, MAX_NODES } from "../../../lab/model/schemas/lock.js";
import { MIN_TTL_MS, planSchema } from "../../../lab/model/schemas/plan.js";
import { afterFault, at, client, serverDown } from "../../../lab/model/verbs.js";
import { arbitraryPlan } from "../../../lab/workload/mutex/plans/random-plans.js";
import { sweepPlans } from "../../../lab/workload/mutex/plans/sweep.js";
import { paragraph } from "../../../reports/terminal/style.js";
import { checked, folderWith } from "../../lab/logs/support.js";
import { expectOneLine, locklab, scratchFolder } from "../../support/cli.js";

const DAY_MS = 86_400_000;
const planWith = (fields) => ({
  seed: 1,
  ttlMs: 1000,
  waitMs: 3000,
  clients: [client("A", { holdMs: 1 })],
  faults: [],
  ...fields,
});
const crowd = (clients: number, tasks: number, task) => ({
  clients: Array.from({ length: clients }, (_, index) => ({ name: `C${index}`, tasks: Array(tasks).fill(task) })),
});
const HOURS = "169 hours from its start to its end, and the limit is 168";

test.each([
  ["there are 201 clients, and the limit is 200", (over) => crowd(200 + over, 1, { holdMs: 0 })],
  ["2,100 tasks, and the limit is 2,000", (over) => crowd(20 + over, 100, { holdMs: 0 })],
  ["250,050 calls, and the limit is 250,000", (over) => crowd(50, 1, { holdMs: 0, rounds: 5000 + over })],
  [
    "250,050 calls, and the limit is 250,000",
    (over) => crowd(25, 1, { holdMs: 0, rounds: 5000 + over, innerKey: "k" }),
  ],
  ["250,001 TTLs of work, and the limit is 250,000", (over) => crowd(25, 1, { holdMs: 5e6 + over, rounds: 2 })],
  [HOURS, (over) => crowd(1, 1, { holdMs: 0, start: at(DAY_MS + over), rounds: 3, restMs: 3 * DAY_MS })],
  [
    HOURS,
    (over) => ({ faults: [serverDown({ when: afterFault("kill", { plusMs: DAY_MS + over }), forMs: 6 * DAY_MS })] }),
  ],
  ["604,800,001 ms, and the limit is 604,800,000", (over) => ({ waitMs: 7 * DAY_MS + over })],
  ["14,515,200,001 ms, and the limit is 14,515,200,000", (over) => ({ ttlMs: DAY_MS, waitMs: 168 * DAY_MS + over })],
  [
    "4,033 hours from its start to its end, and the limit is 4,032",
    (over) => ({ ttlMs: DAY_MS, ...crowd(1, 1, { holdMs: 84 * DAY_MS + over, rounds: 2 }) }),
  ],
  [`<=${MAX_TTL_MS}`, (over) => ({ ttlMs: MAX_TTL_MS + over })],
])("a plan at a limit is taken, and one past it is refused: %s", (message, fields) => {
  expect(planSchema.safeParse(planWith(fields(0))).error).toBeUndefined();
  expect(planSchema.safeParse(planWith(fields(1))).error?.issues[0]?.message).toContain(message);
});

test("replay and a user's scenario both exit 2 with the figure and the limit", async () => {
  const cwd = scratchFolder();
  const { clients } = crowd(200, 1, { holdMs: 0, rounds: 10_000 });
  writeFileSync(
    join(cwd, "big.plan.json"),
    JSON.stringify({ format: 1, lock: { name: "no-lock" }, plan: planWith({ clients }) }),
  );
  const plan = JSON.stringify({ clients, faults: [] });
  writeFileSync(join(cwd, "big.ts"), `export default { name: "big", title: "Big", plan: () => (${plan}) };`);
  for (const args of [
    ["replay", "big.plan.json"],
    ["run", "./big.ts", "--lock", "no-lock"],
  ])
    expectOneLine(await locklab(args, { cwd }), "it has 2,000,000 calls, and the limit is 250,000");
});

test("a history opens with as many events as a trial can have, and whatever the totals of its plan", async () => {
  const saved = JSON.parse(readFileSync("test/fixtures/saved/format-1/naive-del.wrong-release.history.json", "utf8"));
  saved.plan.clients[0].tasks = Array(26).fill({ holdMs: 1, rounds: 10_000 });
  const withEvents = (length: number, filler) => {
    const events = [...saved.events, ...Array(length - saved.events.length).fill(filler)];
    return { "long.history.json": JSON.stringify({ ...saved, events }).replaceAll("},", "},\n") };
  };
  const folder = folderWith(withEvents(MAX_TRIAL_EVENTS, { type: "heal", time: saved.endTime, index: 99 }));
  const { results } = await check([join(folder, "long.history.json")], {});
  expect(results[0]?.findings.map(({ check }) => check)).toContain("foreign-release");
  await expect(checked(withEvents(MAX_TRIAL_EVENTS + 1, 0))).rejects.toThrow(
    "500,001 events, and the limit is 500,000",
  );
});

const ROWS = 100_000;
const rows = (event: string, length = ROWS) => `{"time":1,"client":"A","event":"${event}"}\n`.repeat(length);
const refusal = (files, limit: number) => {
  const folder = folderWith(files);
  return refuseIfFarTooLarge(
    Object.keys(files).map((name) => join(folder, name)),
    {},
    limit,
  );
};

test.each([
  ["JSON Lines", { "a.jsonl": rows("acquired") }],
  ["two files", { "a.jsonl": rows("acquired", ROWS / 2), "b.jsonl": rows("released", ROWS / 2) }],
  [
    "CSV in UTF-16",
    { "a.csv": Buffer.from(`\ufefftime,client,event\r\n${"1,A,acquired\r\n".repeat(ROWS)}`, "utf16le") },
  ],
])("a log whose size puts it far past the limit is refused unread: %s", async (_, files) => {
  await expect(refusal(files, ROWS / 2)).rejects.toThrow("about 100,000 events, and the limit is 50,000");
  await expect(refusal(files, ROWS)).resolves.toBeUndefined();
});

test("a large log that is all events at its start, and then other rows, is not refused", async () => {
  await expect(
    refusal({ "a.jsonl": rows("acquired", ROWS / 10) + rows("waiting") }, ROWS / 10),
  ).resolves.toBeUndefined();
});

test.each([
  ["is over 16 MB", " ".repeat(2 ** 24), []],
  ["plan is not valid: waitMs", "", ["--ttl", "1h"]],
])("replay refuses a plan that is too large as a file, or at another TTL: %s", async (message, padding, flags) => {
  const saved = { format: 1, lock: { name: "no-lock" }, plan: planWith({ waitMs: 200_000 }) };
  const cwd = folderWith({ "a.plan.json": JSON.stringify(saved) + padding });
  expectOneLine(await locklab(["replay", "a.plan.json", ...flags], { cwd }), message);
});

test("replay refuses a TTL at which the plan that it would save is too long", async () => {
  const saved = { format: 1, lock: { name: "no-lock" }, plan: planWith(crowd(1, 1, { holdMs: 100_000, rounds: 2 })) };
  const cwd = folderWith({ "a.plan.json": JSON.stringify(saved) });
  expectOneLine(await locklab(["replay", "a.plan.json", "--ttl", "1h"], { cwd }), "it has 200 hours");
});

test("an endless name is cut short in the terminal", () => {
  expect(paragraph("x".repeat(1e6))).toBe(`${"x".repeat(4096)}…`);
});

test.each([MIN_TTL_MS, 3_600_000, 30 * DAY_MS, MAX_TTL_MS])(
  "the plans that the lab makes for a TTL of %d ms are within the limits",
  (ttlMs) => {
    const lock = declarationSchema.parse({
      name: "wide",
      nodes: MAX_NODES,
      permits: 50,
      multi: true,
      reentrant: true,
      survives: DESIGN_FAULTS,
    });
    const commands = {
      acquireCommands: 2,
      grantingCommand: 1,
      workCommands: 3,
      releaseCommands: 1,
      contendedCommands: 9,
    };
    const profile = { ...lock, ...commands, ttlMs, deployment: "standalone", minority: [3, 4], usesScripts: true };
    const drawn = fc.sample(arbitraryPlan(profile, lock, true), { seed: 1, numRuns: 200 });
    for (const plan of [...sweepPlans(profile, lock, 1), ...drawn])
      expect(planSchema.safeParse(plan).error).toBeUndefined();
  },
);
