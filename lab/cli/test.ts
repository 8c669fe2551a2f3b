import { Command } from "commander";
import { judging } from "./judging.js";
import { execFlag, lockSource } from "./lock-source.js";
import { type Flags, withJudgingFlags } from "./options.js";

export const testCommand = withJudgingFlags(
  new Command("test")
    .description("search a lock for bugs, map its limits, and shrink each finding")
    .argument("[name|file]", "a reference lock, or your own lock file")
    .addOption(execFlag()),
).action((lock: string | undefined, flags: Flags & { exec?: string }) =>
  judging(flags, ({ test }, lab, options, job) => test(lab, lockSource(lock, flags.exec), options, job)),
);
