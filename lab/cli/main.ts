#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { UnsavedError } from "../../reports/files.js";
import { plain } from "../../reports/text.js";
import { messageOf, UsageError } from "../model/errors.js";
import { VERSION } from "../version.js";
import { checkCommand } from "./check.js";
import { compareCommand } from "./compare.js";
import { doctorCommand } from "./doctor.js";
import { experimentCommand } from "./experiment.js";
import { initCommand } from "./init.js";
import { Interruption } from "./interrupts.js";
import { listCommand } from "./list.js";
import { marginsCommand } from "./margins.js";
import { mergeCommand } from "./merge.js";
import { replayCommand } from "./replay.js";
import { runCommand } from "./run.js";
import { testCommand } from "./test.js";
import { workshopCommand } from "./workshop.js";

const program = new Command("locklab")
  .description("A chaos and correctness test lab for distributed locks")
  .version(VERSION)
  .exitOverride()
  // Errors are told below, in one line.
  .configureOutput({ outputError: () => {} });
for (const command of [
  runCommand,
  testCommand,
  replayCommand,
  marginsCommand,
  checkCommand,
  compareCommand,
  mergeCommand,
  experimentCommand,
  workshopCommand,
  listCommand,
  initCommand,
  doctorCommand,
]) {
  program.addCommand(command.copyInheritedSettings(program));
  for (const subcommand of command.commands) subcommand.copyInheritedSettings(program);
}

/** `reached` is what a command had found before it failed. */
function fail(message: string, exitCode: number, reached?: object): void {
  console.error(`locklab: ${plain(message)}`);
  if (process.argv.includes("--json"))
    console.log(JSON.stringify({ format: 1, exitCode, error: message, results: [], ...reached }, null, 2));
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
