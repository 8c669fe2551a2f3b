import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locklab, surprises } from "../../support/cli.js";

test("every cell has an expected outcome, and the simulator gives it on twenty seeds", async () => {
  const { exitCode, report } = await locklab(["run", "--trials", "20", "--json"]);
  expect(surprises(report)).toEqual([]);
  expect(exitCode).toBe(0);
});

test("--json prints the document that is saved, and each finding replays from the same folder", async () => {
  const { stdout, report, cwd } = await locklab(["run", "gc-pause", "--lock", "watchdog", "--json"]);
  expect(readFileSync(join(cwd, "locklab-report/report.json"), "utf8").trim()).toBe(stdout);
  expect(report).toMatchObject({ format: 1, seed: 42 });
  expect(report.results[0]).toMatchObject({
    lock: "watchdog",
    scenario: "gc-pause",
    engine: "sim",
    trials: 1,
    verdict: "violated",
  });
  const [finding] = report.results[0].findings;
  expect(finding).toMatchObject({
    check: "overlap",
    blame: "limit",
    cause: "pause",
    summary: "A was paused for 2.0 s, its 1.0 s lease ran out, and B entered while A was still inside.",
    replay: "locklab-report/watchdog.gc-pause.plan.json",
  });
  const replayed = await locklab(["replay", finding.replay, "--json"], { cwd });
  expect(replayed.report.results[0].findings[0].story).toEqual(finding.story);
  expect(replayed.exitCode).toBe(1);
  expect(existsSync(join(cwd, finding.replay))).toBe(true);
});

test("the terminal report has the stories and a matrix within 80 columns", async () => {
  const { stdout } = await locklab(["run"]);
  expect(stdout).toContain("✗ BUG  naive-del in wrong-release");
  const matrix = stdout.slice(stdout.search(/^ +no-lock$/m)).split("\n");
  expect(matrix.find((line) => line.startsWith("calm"))).toMatch(/^calm +OL +· +·/);
  expect(Math.max(...matrix.map((line) => line.length))).toBeLessThanOrEqual(80);
});

test("--fail-on moves the gate", async () => {
  const exitCode = async (...flags) => (await locklab(["run", "gc-pause", "--lock", "watchdog", ...flags])).exitCode;
  expect(await exitCode("--fail-on", "bug")).toBe(0);
  expect(await exitCode("--fail-on", "limit")).toBe(1);
});
