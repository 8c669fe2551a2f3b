import { type Draft, saveReport } from "../../reports/save.js";
import type { FailOn } from "../model/finding.js";
import { exitCodeOf, failingFindings } from "../model/gate.js";
import type { CommandResults } from "../model/report.js";
import { DEFAULT_OUT, type Report } from "../model/report.js";
import { VERSION } from "../system/version.js";
import type { Options } from "./options.js";
import { shareable } from "./shareable.js";

export interface ReportOptions extends Options {
  /** Where the report, and each finding's plan and history, are saved. Default `locklab-report`. */
  out?: string | undefined;
  /** Tell every finding in full, in the terminal or in a `LockCheckError`. */
  verbose?: boolean | undefined;
}

/** Puts what a command found through the gate. */
export function draftOf(findings: CommandResults, failOn: FailOn | undefined): Draft {
  const { command, seed, results, scenarios, unfinished, shard, mergedShards, versions } = findings;
  return {
    format: 1,
    command,
    seed,
    exitCode: exitCodeOf(results, command, failOn) || (unfinished ? 3 : 0),
    ...(unfinished && { unfinished }),
    ...(shard && { shard }),
    ...(mergedShards && { mergedShards }),
    versions: Object.assign(
      { locklab: VERSION, node: process.versions.node },
      ...results.map(({ subject }) => subject.packages),
      versions,
    ),
    ...(scenarios && {
      scenarios: scenarios.map(({ name, title, lesson, showsCost }) => ({ name, title, lesson, showsCost })),
    }),
    results: results.map(shareable).map((result) => {
      const failing = failingFindings(result, command, failOn);
      return {
        ...result,
        exitCode: exitCodeOf([result], command, failOn),
        findings: result.findings.map((finding) => ({ ...finding, fails: failing.includes(finding) })),
      };
    }),
  };
}

/** Turns what a command found into its saved report. */
export function publish(findings: CommandResults, { failOn, out = DEFAULT_OUT }: ReportOptions): Promise<Report> {
  return saveReport(draftOf(findings, failOn), out);
}
