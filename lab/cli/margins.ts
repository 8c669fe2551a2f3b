import { Command } from "commander";
import { judging } from "./judging.js";
import { execFlag, lockSource } from "./lock-source.js";
import { durationBetween, durationWithUnit, type Flags, HOUR_MS, withJudgingFlags } from "./options.js";

export const marginsCommand = withJudgingFlags(
  new Command("margins")
    .description("measure the smallest fault of each kind that breaks a lock, and recommend a TTL")
    .argument("[name|file]", "a reference lock, or your own lock file")
    .addOption(execFlag())
    .option("--hold <duration>", "how long your work takes (default: a tenth of the TTL)", durationBetween(1, HOUR_MS))
    .option("--pause <duration>", "the longest pause of a holder that you expect", durationWithUnit(0, HOUR_MS))
    .option("--delay <duration>", "how late you expect a request or a reply to be", durationWithUnit(0, HOUR_MS)),
).action((lock: string | undefined, flags: Flags & { exec?: string; hold?: number; pause?: number; delay?: number }) =>
  judging(flags, ({ margins }, lab, options, job) =>
    margins(
      lab,
      lockSource(lock, flags.exec),
      { holdMs: flags.hold, pauseMs: flags.pause, delayMs: flags.delay },
      options,
      job,
    ),
  ),
);
