import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onExit } from "signal-exit";
import { sum } from "../lab/model/numbers.js";
import type { Plan } from "../lab/model/plan.js";
import type { Report, SavedPlan } from "../lab/model/report.js";
import { count } from "../lab/model/words.js";
import { packagePath } from "../lab/system/paths.js";
import { type Row, timeOf } from "./row.js";

export const scratch = mkdtempSync(join(tmpdir(), "locklab-bench-"));
onExit(() => rmSync(scratch, { recursive: true, force: true }));

export interface Measurement {
  seconds: number;
  trials: number;
  /** Of the lab and its workers together. */
  peakMegabytes: number;
  report: Report;
}

async function megabytesOf(pid: number | undefined): Promise<number> {
  const { stdout } = await execa("ps", ["-A", "-o", "pid=,ppid=,rss="], { lines: true });
  const rows = stdout.map((line) => line.trim().split(/\s+/).map(Number));
  const withDescendants = (root: number | undefined): number =>
    sum(rows.map(([own, parent, rss = 0]) => (own === root ? rss / 1024 : parent === root ? withDescendants(own) : 0)));
  return withDescendants(pid);
}

interface Setting {
  oneCore?: boolean;
  /** How often its memory is looked at. */
  sampleMs?: number;
  out?: string | undefined;
  /** The folder of the locklab to run. */
  root?: string;
}

/** Times one whole command as a user would, start-up, checks, shrinking and the report included. */
export async function measure(
  args: string[],
  { oneCore = false, sampleMs = 500, out = scratch, root = packagePath() }: Setting = {},
): Promise<Measurement> {
  const command = [process.execPath, join(root, "dist", "lab", "cli", "main.js"), ...args, "--json", "--out", out];
  const pinned = oneCore && process.platform === "linux" ? ["taskset", "-c", "0"] : [];
  const [program = "", ...rest] = [...pinned, ...command, ...(oneCore ? ["--workers", "1"] : [])];
  const subprocess = execa(program, rest, { reject: false, cwd: root });
  let peakMegabytes = 0;
  const sampler = setInterval(async () => {
    peakMegabytes = Math.max(peakMegabytes, await megabytesOf(subprocess.pid));
  }, sampleMs);
  const { stdout, stderr, durationMs, exitCode } = await subprocess;
  clearInterval(sampler);
  if (exitCode !== 0 && exitCode !== 1) throw new Error(`locklab ${args.join(" ")} exited ${exitCode}. ${stderr}`);
  const report: Report = JSON.parse(stdout);
  return {
    seconds: durationMs / 1000,
    trials: report.results.reduce((sum, { trials }) => sum + trials, 0),
    peakMegabytes,
    report,
  };
}

export async function measureRow(args: string[]): Promise<Row> {
  const measured = await measure(args);
  return {
    what: `\`${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}\``,
    measured: `${timeOf(measured)}, ${count(measured.trials, "trial")}`,
  };
}

/** Saves a plan for `replay`, over the last one. */
export function planFile(lock: string, plan: Plan): string {
  const path = join(scratch, "bench.plan.json");
  writeFileSync(path, JSON.stringify({ format: 1, lock: { name: lock }, plan } satisfies SavedPlan));
  return path;
}
