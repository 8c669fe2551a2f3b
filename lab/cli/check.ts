import { Command, Option } from "commander";
import { DATE_ORDERS, FIELDS, FORMATS, type LogOptions, MAX_PERMITS, TIME_UNITS } from "../logs/options.js";
import { conclude, loadReportingEarly } from "./conclude.js";
import { durationBetween, type Flags, HOUR_MS, wholeNumber, withJudgingFlags } from "./options.js";

const MAX_DURATION_MS = 720 * HOUR_MS;

const words = (text: string, earlier: string[] = []): string[] => [...earlier, text];

const command = new Command("check")
  .description(
    "judge a history recorded elsewhere: a log in JSON, logfmt or CSV, Jepsen's EDN, or a saved .history.json",
  )
  .argument("<history...>", "files, plain or gzip, or - for standard input; logs are judged together")
  .option("--permits <n>", "holders allowed at once (default: 1)", wholeNumber(1, MAX_PERMITS))
  .option("--reentrant", "a client may take a key that it holds")
  .option("--ttl <duration>", "the lease's length, to set hold times against", durationBetween(1, MAX_DURATION_MS))
  .option("--skew <duration>", "how far two clocks may differ (default: 0)", durationBetween(0, MAX_DURATION_MS))
  .addOption(new Option("--format <name>", "default: told from the content; jsonl reads logfmt too").choices(FORMATS))
  .option("--acquired <word>", "the event that takes the lock; may be repeated (default: acquired)", words)
  .option("--released <word>", "the event that frees it; may be repeated (default: released)", words);
for (const field of FIELDS) command.option(`--${field}-field <name>`, `the log's name for ${field}; a.b is nested`);
command
  .addOption(new Option("--time-unit <unit>", "of times that are numbers (default: by size)").choices(TIME_UNITS))
  .option("--zone <name>", "of times that name none, such as UTC or Europe/Berlin")
  .addOption(new Option("--date-order <order>", "of dates such as 01/02/2024").choices(DATE_ORDERS));

// What steers trials is accepted, so that one set of flags serves every command, but here it has nothing to steer.
const SHOWN = ["--fail-on", "--out", "--verbose", "--json"];
const UNUSED = ["--engine", "--seed", "--trials", "--time", "--workers"];
for (const option of withJudgingFlags(new Command()).options) {
  if (SHOWN.includes(option.long ?? "")) command.addOption(option);
  if (UNUSED.includes(option.long ?? "")) command.addOption(option.hideHelp());
}

export const checkCommand = command.action(async (paths: string[], flags: Flags & LogOptions & { skew?: number }) => {
  const { check } = await import("../logs/check.js");
  loadReportingEarly(flags);
  await conclude(await check(paths, { ...flags, ttlMs: flags.ttl, skewMs: flags.skew }), flags);
});
