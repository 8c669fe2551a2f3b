import { join } from "node:path";
import { expect, test } from "vitest";
import { checkHistory } from "../../../lab/index.js";
import { locklab } from "../../support/cli.js";
import { folderWith, logOf } from "./support.js";

const OVERLAP = logOf("A+0 B+5 A-10 B-20");

test("tells an overlap with its lines and its skew, and exits 1", async () => {
  const { exitCode, stdout } = await locklab(["check", "log.csv"], { cwd: folderWith(OVERLAP) });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/B {2}acquires the lock \(log.csv:3\).*--skew 5ms.*1 overlap found/s);
});

test("takes the flags of every command that judges", async () => {
  const flags = "--json --fail-on none --seed 1 --workers 2 --engine real --trials 5 --time 1s --out o".split(" ");
  const { exitCode, report } = await locklab(["check", "log.csv", ...flags], { cwd: folderWith(OVERLAP) });
  expect(exitCode).toBe(0);
  expect(report).toMatchObject({ command: "check", results: [{ engine: "log", verdict: "violated" }] });
});

test("an empty log is inconclusive, and a missing one is bad input", async () => {
  const cwd = folderWith({ "empty.jsonl": "" });
  expect((await locklab(["check", "empty.jsonl"], { cwd })).exitCode).toBe(3);
  expect((await locklab(["check", "absent.jsonl"], { cwd })).exitCode).toBe(2);
});

test("a saved history gets the findings that it was saved with", async () => {
  const { report, cwd } = await locklab(["run", "gc-pause", "--lock", "naive-del", "--json"]);
  const { findings } = report.results[0];
  const again = await locklab(["check", findings[0].history, "--json"], { cwd });
  const summaries = (all: { summary: string }[]) => all.map(({ summary }) => summary);
  expect(again.exitCode).toBe(1);
  expect(summaries(again.report.results[0].findings)).toEqual(summaries(findings));
});

test("the library rejects where the command would fail", async () => {
  const out = folderWith(OVERLAP);
  await expect(checkHistory(join(out, "log.csv"), { out })).rejects.toThrow(/1 overlap/);
  await expect(checkHistory(join(out, "log.csv"), { out, skewMs: 5 })).resolves.toMatchObject({ exitCode: 0 });
});
