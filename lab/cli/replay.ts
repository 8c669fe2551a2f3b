import { Command } from "commander";
import { judging } from "./judging.js";
import { execFlag } from "./lock-source.js";
import { type Flags, withJudgingFlags } from "./options.js";

export const replayCommand = withJudgingFlags(
  new Command("replay")
    .description("run one saved counterexample again, or try a fix on it")
    .argument("<file>", "a saved .plan.json")
    .option("--lock <name|file>", "another lock than the one that it was saved with")
    .addOption(execFlag().conflicts("lock")),
).action((file: string, flags: Flags & { lock?: string; exec?: string }) =>
  judging(flags, ({ replay }, lab, options, job) =>
    replay(lab, file, flags.exec === undefined ? flags.lock : { exec: flags.exec }, options, job),
  ),
);
