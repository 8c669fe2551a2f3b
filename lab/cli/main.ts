#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { UnsavedError } from "../../reports/files.js";
import { plain } from "../../reports/text.js";
import { inert } from "../../reports/workflow-commands.js";
import { messageOf, UsageError } from "../model/errors.js";
import { VERSION } from "../system/version.js";
import { Interruption } from "./interrupts.js";

const COMMANDS = new Map<string, () => Promise<Command>>([
  ["run", async () => (await import("./run.js")).runCommand],
  ["test", async () => (await import("./test.js")).testCommand],
  ["replay", async () => (await import("./replay.js")).replayCommand],
  ["margins", async () => (await import("./margins.js")).marginsCommand],
  ["check", async () => (await import("./check.js")).checkCommand],
  ["compare", async () => (await import("./compare.js")).compareCommand],
  ["merge", async () => (await import("./merge.js")).mergeCommand],
  ["diff", async () => (await import("./diff.js")).diffCommand],
  ["experiment", async () => (await import("./experiment.js")).experimentCommand],
  ["workshop", async () => (await import("./workshop.js")).workshopCommand],
  ["list", async () => (await import("./list.js")).listCommand],
  ["init", async () => (await import("./init.js")).initCommand],
  ["doctor", async () => (await import("./doctor.js")).doctorCommand],
]);

const program = new Command("locklab")
  .description("A chaos and correctness test lab for distributed locks")
  .version(VERSION)
  .exitOverride()
  // Errors are told below, in one line.
  .configureOutput({ outputError: () => {} });
// Loading is most of a short command's time. The others are needed only for help, or to suggest one.
const named = COMMANDS.get(process.argv[2] ?? "");
for (const command of await Promise.all((named ? [named] : [...COMMANDS.values()]).map((load) => load()))) {
  program.addCommand(command.copyInheritedSettings(program));
  for (const subcommand of command.commands) subcommand.copyInheritedSettings(program);
}

/** `reached` is what a command had found before it failed. */
function fail(message: string, exitCode: number, reached?: object): void {
  console.error(inert(`locklab: ${plain(message)}`));
  if (process.argv.includes("--json"))
    console.log(inert(JSON.stringify({ format: 1, exitCode, error: message, results: [], ...reached }, null, 2)));
  process.exitCode = exitCode;
}

// A reader such as `head` may leave early.
process.stdout.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) fail(error.message, 2, error instanceof UnsavedError ? error.reached : undefined);
  else if (error instanceof Interruption) fail(error.message, 3);
  else if (!(error instanceof CommanderError))
    fail(`The lab itself failed, so there is no verdict: ${messageOf(error)}`, 3);
  else if (error.code === "commander.help" || error.exitCode === 0) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    const help = [
      "locklab",
      ...program.commands.map((command) => command.name()).filter((name) => name === process.argv[2]),
      "--help",
    ];
    fail(`${error.message.replace(/^error: /, "").replace(/([^.)])$/, "$1.")} See "${help.join(" ")}".`, 2);
  }
}
