import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { junitReport } from "../../../reports/junit.js";
import { markdownReport } from "../../../reports/markdown.js";
import { terminalReport } from "../../../reports/terminal/report.js";
import { colorsFor } from "../../../reports/terminal/style.js";
import { folderWithEditedLock, locklab } from "../../support/cli.js";
import { workbench } from "../../support/shards.js";

const { searched } = workbench();

const bugsOf = (report) => report.results[0].findings.filter(({ blame }) => blame === "bug");

const printed = (report, view = {}) => terminalReport(report, colorsFor(false), view).trimEnd();

/** Each format has as many bugs and limits as the verdict says, and points at the line. */
function expectNaiveDelTold(report) {
  const [brief, verbose, markdown] = [printed(report), printed(report, { verbose: true }), markdownReport(report)];
  for (const text of [brief, verbose, markdown]) {
    expect(text).toMatch(/3 bugs found .* 11 limits/);
    expect(text.match(/^(### )?✗ BUG/gim)).toHaveLength(3);
  }
  expect(brief.split("\n").length).toBeLessThanOrEqual(70);
  expect(brief).toMatch(/^△ LIMITS .*\n( {2}\S.*\n){11}\n/m);
  expect(verbose.match(/^△ LIMIT /gm)).toHaveLength(11);
  expect(markdown.split("### △ Limits")[1].match(/^- /gm)).toHaveLength(11);
  expect(brief.match(/await redis\.del|Fix: Store a unique value,/g)).toHaveLength(2);
  for (const text of [brief, markdown, junitReport(report)]) {
    expect(text).toMatch(/← B.* naive-del\.ts:22/);
    expect(text).toMatch(/Look at \S*locks\/naive-del\.ts:22,\s+the\s.*22 │ +await redis\.del/s);
  }

  const unreached = [1, 3, 5, 7, 9].map((from) => ({ file: "lock.ts", from, to: from }));
  const [result] = report.results;
  const partly = { ...report, results: [{ ...result, coverage: { ...result.coverage, unreached } }] };
  expect(printed(partly)).toContain("No trial reached these lines: lock.ts:1, 3, 5, 7. --verbose lists 1 more place.");
  for (const text of [printed(partly, { verbose: true }), markdownReport(partly)])
    expect(text).toContain("lock.ts:1, 3, 5, 7, 9");
}

const lockWith = (name, fields) => folderWithEditedLock(name, "defineLock({", `defineLock({ ${fields},`);

test("naive-del's bug is found and shrunk, replays, and is gone with the fix", async () => {
  const { exitCode, report, cwd } = await locklab(["test", "naive-del", "--json"]);
  expect(exitCode).toBe(1);
  expect(report.results[0].scenario).toBeNull();
  expectNaiveDelTold(report);
  const { replay } = bugsOf(report).find(({ check }) => check === "foreign-release");
  const { plan, versions } = JSON.parse(readFileSync(join(cwd, replay), "utf8"));
  expect(plan.faults.length).toBeLessThanOrEqual(1);
  expect(plan.clients.length).toBeLessThanOrEqual(3);
  expect(versions).toHaveProperty("ioredis");
  expect((await locklab(["replay", replay, "--fail-on", "bug"], { cwd })).exitCode).toBe(1);
  expect((await locklab(["replay", replay, "--fail-on", "bug", "--lock", "set-nx-lua"], { cwd })).exitCode).toBe(0);
});

const { report: listing } = await locklab(["list", "--json"], { cwd: "." });
const FLAWED = ["no-lock", "setnx-expire", "naive-del", "get-del", "redlock-unchecked"];

const onRedis = listing.locks.filter(({ service }) => service === "redis").map(({ name }) => name);

test.each(onRedis.filter((name) => !FLAWED.includes(name)))(
  "%s shows no bug, and its limits are listed",
  async (lock) => {
    const report = await searched(lock, { trials: 600 });
    expect(bugsOf(report)).toEqual([]);
    expect(report.results[0].trials).toBe(600);
    expect(report.results[0].findings.map(({ cause }) => cause)).toContain("pause");
    expect(printed(report).split("\n").length).toBeLessThanOrEqual(25);
    expect(report.exitCode).toBe(0);
  },
);

test("a seed gives the same report and histories, byte for byte, whatever the workers", async () => {
  const runs = await Promise.all(
    ["1", "2"].map((workers) =>
      locklab(["test", "watchdog", "--seed", "7", "--trials", "600", "--workers", workers, "--json"]),
    ),
  );
  const [first, second] = runs.map(({ cwd, report }) =>
    report.results[0].findings.map(({ history }) => readFileSync(join(cwd, history), "utf8")),
  );
  expect(first.length).toBeGreaterThan(5);
  expect(first).toEqual(second);
  expect(runs[0].stdout).toBe(runs[1].stdout);
});

test("an accepted finding is reported without failing, and an entry that matches nothing is named", async () => {
  const accept = ["overlap", "foreign-release", "hang"].map((check) => ({ check, reason: "known" }));
  const folder = lockWith("naive-del", `accept: ${JSON.stringify(accept)}`);
  const report = await searched(join(folder, "lock.ts"), { trials: 300 });
  expect(bugsOf(report).map(({ accepted }) => accepted)).toContain("known");
  expect(report.results[0].unusedAccepts).toEqual([{ check: "hang", reason: "known" }]);
  expect(report.exitCode).toBe(0);
});

test("a lock's own expected outcome is held against it", async () => {
  const cwd = lockWith("set-nx-lua", 'expected: { "slow-work": {} }');
  const { exitCode, report } = await locklab(["run", "slow-work", "gc-pause", "--lock", "lock.ts", "--json"], { cwd });
  expect(report.results.map(({ asExpected }) => asExpected)).toEqual([false, undefined]);
  expect(printed(report).match(/^△ LIMIT .* in \S+/gm)).toEqual(["△ LIMIT  set-nx-lua in slow-work"]);
  expect(printed(report)).toContain("! set-nx-lua in slow-work: expected nothing, but found overlap (limit)");
  expect(exitCode).toBe(1);
});

test("margins finds that a pause breaks a lease once it and the work outlast the TTL", async () => {
  const { report } = await locklab(["margins", "set-nx-lua", "--ttl", "2s", "--hold", "500ms", "--json"]);
  const margin = (name) => report.results[0].margins.find(({ fault }) => fault === name);
  for (const name of ["pause", "delay", "server-clock-jump"]) expect(margin(name).overlapMs / 1500).toBeCloseTo(1, 1);
  expect(margin("client-clock-jump").overlapMs).toBeNull();
  expect(margin("replication-lag").overlapMs).toBe(1);
});

test("margins strikes a renewing lock just before its renewal", async () => {
  const { report } = await locklab(["margins", "watchdog", "--hold", "1500ms", "--json"]);
  expect(report.results[0].margins.find(({ fault }) => fault === "pause").overlapMs / 2000).toBeCloseTo(1, 1);
});
