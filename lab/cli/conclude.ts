import pc from "picocolors";
import { UnsavedError } from "../../reports/files.js";
import { annotations } from "../../reports/github.js";
import { plain } from "../../reports/text.js";
import { inert, isOnGitHub } from "../../reports/workflow-commands.js";
import { messageOf } from "../model/errors.js";
import type { CommandResults, Report } from "../model/report.js";
import { nextCommand } from "./next-command.js";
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
      process.stdout.write(terminal.unsavedTerminalReport(error.report, pc, flags));
    throw error;
  });
  if (earlierFailure) console.error(inert(`locklab: The soak was stopped. ${plain(messageOf(earlierFailure))}`));
  // GitHub reads both streams.
  if (isOnGitHub()) (terminal ? process.stdout : process.stderr).write(annotations(report));
  const shown = forScreen(report, findings);
  const view = { ...flags, next: nextCommand(shown, findings, flags) };
  process.stdout.write(terminal ? terminal.terminalReport(shown, pc, view) : inert(asJson(report)));
  process.exitCode = report.exitCode;
}
