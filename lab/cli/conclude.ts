import pc from "picocolors";
import { UnsavedError } from "../../reports/files.js";
import { plain } from "../../reports/text.js";
import { messageOf } from "../model/errors.js";
import type { CommandResults, Report } from "../model/report.js";
import type { Flags } from "./options.js";

const loadReporting = ({ json }: Flags) =>
  Promise.all([
    import("../commands/publish.js"),
    import("../../reports/save.js"),
    json ? undefined : import("../../reports/terminal/report.js"),
  ]);

/** For a command that is about to wait for another process or thread. A failure shows when the report is made. */
export const loadReportingEarly = (flags: Flags): void => void loadReporting(flags).catch(() => {});

/** On a screen, a replay line has the command that was just typed. Output that goes elsewhere is usually kept, as a log. */
function forScreen(report: Report, { results, mergedShards }: CommandResults): Report {
  if (!process.stdout.isTTY || mergedShards) return report;
  const typed = report.results.map((saved, index) => {
    const exec = results[index]?.subject.exec;
    return exec === undefined ? saved : { ...saved, exec };
  });
  return { ...report, results: typed };
}

/** Saves and prints the report of what was found, and sets the exit code. It prints the verdict even if it cannot save. */
export async function conclude(findings: CommandResults, flags: Flags, earlierFailure?: unknown): Promise<void> {
  const [{ publish }, { asJson }, terminal] = await loadReporting(flags);
  const report = await publish(findings, flags).catch((error) => {
    if (error instanceof UnsavedError && terminal)
      process.stdout.write(terminal.unsavedTerminalReport(error.report, pc));
    throw error;
  });
  if (earlierFailure) console.error(`locklab: The soak was stopped. ${plain(messageOf(earlierFailure))}`);
  process.stdout.write(terminal ? terminal.terminalReport(forScreen(report, findings), pc) : asJson(report));
  process.exitCode = report.exitCode;
}
