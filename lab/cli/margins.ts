import { Command } from "commander";
import { judging } from "./judging.js";
import { execFlag, lockSource } from "./lock-source.js";
import { durationBetween, type Flags, HOUR_MS, withJudgingFlags } from "./options.js";

export const marginsCommand = withJudgingFlags(
  new Command("margins")
    .description("measure the smallest pause, delay, clock jump and replication lag that breaks a lock")
    .argument("[name|file]", "a reference lock, or your own lock file")
    .addOption(execFlag())
    .option("--hold <duration>", "how long your work takes (default: a tenth of the TTL)", durationBetween(1, HOUR_MS)),
).action((lock: string | undefined, flags: Flags & { exec?: string; hold?: number }) =>
  judging(flags, ({ margins }, lab, options, job) =>
    margins(lab, lockSource(lock, flags.exec), flags.hold, options, job),
  ),
);
