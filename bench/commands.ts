import { readdirSync } from "node:fs";
import { join } from "node:path";
import { checkHistory, checkLock, checkPlan } from "../lab/index.js";
import type { Report } from "../lab/model/report.js";
import { packagePath } from "../lab/system/paths.js";
import { measure, measureRow, scratch } from "./measure.js";
import { type Row, timeOf } from "./row.js";

const SHARDS = [1, 2, 3, 4];

/** Each simulated command, on a small input and on the usual one. */
export async function* measureCommands(): AsyncGenerator<Row> {
  yield await measureRow(["run", "gc-pause", "--lock", "watchdog"]);
  yield await measureRow(["run"]);
  yield await measureRow(["replay", "examples/vitest/late-delete.plan.json"]);
  yield await measureRow(["margins", "watchdog"]);
  yield await measureRow(["margins", "redlock"]);
  const adapters = readdirSync(packagePath("examples")).filter((file) => /(?<!\.test)\.ts$/.test(file));
  for (const lock of ["naive-del", "set-nx-lua", "redlock", ...adapters.map((file) => `examples/${file}`)])
    yield await measureRow(["test", lock]);
  const folders = SHARDS.map((shard) => join(scratch, `shard-${shard}`));
  for (const shard of SHARDS) {
    const measured = await measure(["run", "--shard", `${shard}/${SHARDS.length}`], { out: folders[shard - 1] });
    if (shard === 1) yield { what: `\`run --shard 1/${SHARDS.length}\``, measured: timeOf(measured) };
  }
  yield { what: `\`merge\` of those ${SHARDS.length} shards`, measured: timeOf(await measure(["merge", ...folders])) };
}

/** The calls that a test runner makes, each of which starts a lab of its own. */
export async function* measureLibrary(): AsyncGenerator<Row> {
  const options = { out: join(scratch, "library"), failOn: "none" } as const;
  let report: Report | undefined;
  const saved = (kind: "replay" | "history"): string => report?.results[0]?.findings[0]?.[kind] ?? "";
  const calls: Record<string, () => Promise<Report>> = {
    "`checkLock`, 100 trials": () => checkLock("naive-del", { ...options, trials: 100 }),
    "`checkLock`, default settings": () => checkLock("naive-del", options),
    "`checkPlan` of its first finding": () => checkPlan(saved("replay"), options),
    "`checkHistory` of that replay": () => checkHistory(saved("history"), options),
  };
  for (const [what, call] of Object.entries(calls)) {
    const startedAt = performance.now();
    report = await call();
    yield { what, measured: timeOf({ seconds: (performance.now() - startedAt) / 1000 }) };
  }
}
