import { readdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { packagePath } from "../lab/engines/paths.js";
import { clientName } from "../lab/model/plan.js";
import type { SavedPlan } from "../lab/model/report.js";
import { after, client, pause } from "../lab/model/verbs.js";
import { BASELINE, runBaseline } from "./baseline.js";
import { measureCheck } from "./check.js";
import { type Measurement, measure, scratch } from "./measure.js";
import { measureWorkshop } from "./workshop.js";

const row = (...cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);
const whole = (value: number): string => Math.round(value).toLocaleString("en-US");
const seconds = ({ seconds }: Measurement): string => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
row("what", "measured", "against the baseline");
row("---", "---", "---");

const baseline = await runBaseline(30_000);
row("baseline: the hand-written chaos test", `${baseline.trialsPerSecond.toFixed(1)} trials/s`, "1 ×");
row("baseline: mean time to a violation", `${(baseline.msPerViolation / 1000).toFixed(2)} s`, "");

function rate(what: string, measured: Measurement, extra = ""): void {
  const perSecond = measured.trials / measured.seconds;
  const times = perSecond / baseline.trialsPerSecond;
  row(
    what,
    `${perSecond < 100 ? perSecond.toFixed(1) : whole(perSecond)} trials/s${extra}`,
    `${times < 10 ? times.toFixed(1) : whole(times)} ×`,
  );
}

const long = await measure(["test", "set-nx-lua", "--trials", "100000"], { oneCore: true });
rate("`test set-nx-lua`, 100,000 trials, one core", long, `, ${whole(long.peakMegabytes)} MB at most`);
const wide = await measure(["test", "set-nx-lua", "--trials", "100000"]);
rate("the same, every core", wide, `, ${whole(wide.peakMegabytes)} MB at most`);
rate(
  "`test redlock`, 10,000 trials, one core",
  await measure(["test", "redlock", "--trials", "10000"], { oneCore: true }),
);

const { clients, ttlMs, workMs, maxPauseMs } = BASELINE;
const workload: SavedPlan = {
  format: 1,
  lock: { name: "set-nx-lua" },
  plan: {
    seed: 1,
    ttlMs,
    waitMs: 3 * ttlMs,
    clients: Array.from({ length: clients }, (_, index) => client(clientName(index), { holdMs: workMs })),
    faults: [pause({ client: "A", when: after("A", "read"), forMs: maxPauseMs / 2 })],
  },
};
const planFile = join(scratch, "baseline.plan.json");
writeFileSync(planFile, JSON.stringify(workload));
rate("the baseline's workload on `real`", await measure(["replay", planFile, "--engine", "real", "--trials", "200"]));

const CORE_SCENARIOS =
  "calm slow-work wrong-release gc-pause slow-grant holder-cut-off clock-jump quorum-clock-jump failover restart-empty";
const CORE_LOCKS = "no-lock naive-del set-nx-lua watchdog redlock fenced";
const core = [...CORE_SCENARIOS.split(" "), ...CORE_LOCKS.split(" ").flatMap((lock) => ["--lock", lock])];
for (const cells of [core, []]) {
  const suite = await measure(["run", ...cells]);
  row(`\`run\`, ${suite.report.results.length} cells, simulated`, seconds(suite), "");
  row("the same on `real`", seconds(await measure(["run", ...cells, "--engine", "real"])), "");
}
row("`margins watchdog`", seconds(await measure(["margins", "watchdog"])), "");
const adapters = readdirSync(packagePath("examples")).filter((file) => /(?<!\.test)\.ts$/.test(file));
for (const lock of ["naive-del", "set-nx-lua", "redlock", ...adapters.map((file) => `examples/${file}`)]) {
  const measured = await measure(["test", lock]);
  row(`\`test ${lock}\`, default settings`, `${seconds(measured)}, ${whole(measured.trials)} trials`, "");
}
for await (const { what, measured, ratio = "" } of measureCheck()) row(what, measured, ratio);
for await (const [what, measured] of measureWorkshop()) row(what, measured, "");
