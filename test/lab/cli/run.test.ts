import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWithEditedLock, locklab, surprises } from "../../support/cli.js";

test("every cell has an expected outcome, and the simulator gives it on eight seeds", async () => {
  const { exitCode, report } = await locklab(["run", "--trials", "8", "--json"]);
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

test("the whole suite fits a screen, and its next command tells a lesson and a story", async () => {
  const { stdout, cwd } = await locklab(["run"]);
  const lines = stdout.split("\n");
  expect(lines.find((line) => line.startsWith("calm"))).toMatch(/^calm +OL +· +·/);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(80);
  // Of 60, npm's header takes four, and a slow machine's progress three.
  expect(lines.length).toBeLessThanOrEqual(53);
  expect(stdout).not.toContain("✗ BUG");
  const next = await locklab(lines.at(-1).replace("Try next: npx locklab ", "").split(" "), { cwd });
  expect(next.stdout).toMatch(/^━━ wrong-release: .*\nA outlives.*✗ BUG {2}naive-del in wrong-release/s);
  expect(next.stdout).toMatch(/Try next: npx locklab test naive-del$/);
});

test("a user's lock shows each way in which it fails once, and names every cell that fails", async () => {
  const cwd = folderWithEditedLock("naive-del", 'name: "naive-del"', 'name: "mine"');
  const { stdout, exitCode } = await locklab(["run", "--lock", "lock.ts", "--seed", "7"], { cwd });
  expect(stdout.match(/^✗ BUG .*/gm)).toEqual(["✗ BUG  mine in wrong-release  foreign-release, unchecked-release"]);
  expect(stdout).toMatch(/> \d+ │ +await redis\.del/);
  expect(stdout).toContain("✗ mine fails the run in wrong-release, release-race and slow-grant.");
  expect(stdout).toMatch(/Try next: npx locklab run wrong-release --lock lock.ts --seed 7$/);
  expect(exitCode).toBe(1);
});

test("--fail-on moves the gate", async () => {
  const exitCode = async (...flags) => (await locklab(["run", "gc-pause", "--lock", "watchdog", ...flags])).exitCode;
  expect(await exitCode("--fail-on", "bug")).toBe(0);
  expect(await exitCode("--fail-on", "limit")).toBe(1);
});
