// Searches each reference lock that is meant to be free of bugs, and exits 1 if any shows one.

import { Command } from "commander";
import { CAREFUL_LOCKS } from "./careful-locks.js";
import { measure } from "./measure.js";

const command = new Command("soak")
  .argument("[lock...]")
  .option("--trials <n>", "for each lock", "200000")
  .option("--seed <n>", "a number, or random", "1")
  .parse();
const { trials, seed } = command.opts<{ trials: string; seed: string }>();

for (const lock of command.args.length > 0 ? command.args : CAREFUL_LOCKS) {
  const { report, trials: ran, seconds } = await measure(["test", lock, "--trials", trials, "--seed", seed]);
  const bugs = report.results.flatMap(({ findings }) => findings).filter(({ blame }) => blame === "bug");
  console.log(`${lock}: ${bugs.length} bugs in ${ran} trials, seed ${report.seed}, ${Math.round(seconds)} s`);
  for (const { check, cause, summary } of bugs) console.log(`  ${check}, ${cause}: ${summary}`);
  if (bugs.length > 0) process.exitCode = 1;
}
