import { Command } from "commander";
import pc from "picocolors";
import { terminalDiff } from "../../reports/terminal/diff.js";
import { inert } from "../../reports/workflow-commands.js";
import { diff } from "../commands/diff/diff.js";
import { readReport } from "../commands/diff/read.js";
import { jsonFlag } from "./options.js";

export const diffCommand = new Command("diff")
  .description("say which findings two reports share, and which went or came")
  .argument("<old>", "the earlier report.json, or its folder")
  .argument("<new>", "the later one")
  .addOption(jsonFlag())
  .action((old: string, now: string, { json }: { json?: boolean }) => {
    const found = diff(readReport(old), readReport(now));
    process.stdout.write(json ? inert(`${JSON.stringify(found, null, 2)}\n`) : terminalDiff(found, pc));
    process.exitCode = found.exitCode;
  });
