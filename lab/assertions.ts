import { fileURLToPath } from "node:url";
import { refuseUnwritable } from "../reports/files.js";
import { terminalReport } from "../reports/terminal/report.js";
import { colorsFor } from "../reports/terminal/style.js";
import * as commands from "./commands/commands.js";
import { publish, type ReportOptions } from "./commands/publish.js";
import type { LockSource } from "./loading/catalogue.js";
import { LockCheckError } from "./lock-check-error.js";
import type { LogOptions } from "./logs/options.js";
import { type CommandResults, DEFAULT_OUT, type Report } from "./model/report.js";
import { optionsSchema } from "./model/schemas/options.js";
import { parseOrExplain } from "./model/schemas/parse.js";
import { inLab, type Lab } from "./runner/lab.js";

/** A reference lock's name, or a file: a path from the working directory, or a `file:` URL. */
export type Source = string | URL;

/** A lock's name or file, or the shell command that starts its client in any language. */
export type LockToCheck = Source | { exec: string };

export type CheckOptions = ReportOptions;

const pathOf = (source: Source): string =>
  String(source).startsWith("file:") ? fileURLToPath(source) : String(source);

const sourceOf = (lock: LockToCheck): LockSource => (typeof lock === "object" && "exec" in lock ? lock : pathOf(lock));

function refuseWrong(options: object): void {
  parseOrExplain(optionsSchema, options, "An option is not valid", "The type CheckOptions describes each.");
}

async function passing(findings: CommandResults, options: CheckOptions): Promise<Report> {
  const report = await publish(findings, options);
  if (report.exitCode !== 0)
    throw new LockCheckError(`\n${terminalReport(report, colorsFor(false), { verbose: options.verbose })}`, report);
  return report;
}

async function check(options: CheckOptions, work: (lab: Lab) => Promise<CommandResults>): Promise<Report> {
  refuseWrong(options);
  refuseUnwritable(options.out ?? DEFAULT_OUT);
  return inLab(options.workers, async (lab) => passing(await work(lab), options));
}

/** What `locklab test` does. Rejects where that would not exit 0, and otherwise gives the report. */
export function checkLock(lock: LockToCheck, options: CheckOptions = {}): Promise<Report> {
  return check(options, (lab) => commands.test(lab, sourceOf(lock), options));
}

/** What `locklab replay` does: a saved plan as a regression test, against its own lock or `options.lock`. */
export function checkPlan(plan: Source, options: CheckOptions & { lock?: LockToCheck } = {}): Promise<Report> {
  return check(options, (lab) => commands.replay(lab, pathOf(plan), options.lock && sourceOf(options.lock), options));
}

/** What `locklab check` does: judges logs or histories that were recorded elsewhere. */
export async function checkHistory(
  files: Source | Source[],
  options: LogOptions & Pick<CheckOptions, "out" | "failOn" | "verbose"> = {},
): Promise<Report> {
  refuseWrong({ failOn: options.failOn });
  const logs = await import("./logs/check.js");
  return passing(await logs.check([files].flat().map(pathOf), options), options);
}
