import { randomInt } from "node:crypto";
import { type Command, InvalidArgumentError, Option } from "commander";
import parseDuration from "parse-duration";
import type { ReportOptions } from "../commands/publish.js";
import { DEPLOYMENTS } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import { REAL_ENGINES } from "../model/history.js";
import { LONGEST_GIVEN_TTL_MS } from "../model/limits.js";
import { DEFAULT_OUT } from "../model/report.js";
import { MAX_SHARDS, type Shard } from "../model/shard.js";

/** The flags of a command that judges, as commander gives them. */
export interface Flags extends Omit<ReportOptions, "timeMs" | "ttlMs"> {
  time?: number;
  ttl?: number;
  json?: boolean;
  /** Not a flag: `run` was given scenarios. */
  namesScenarios?: boolean;
  out: string;
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function durationBetween(minMs: number, maxMs: number): (text: string) => number {
  return (text) => {
    const ms = /^\d[\d.a-z ]*$/i.test(text) ? parseDuration(text) : null;
    if (ms !== null && ms >= minMs && ms <= maxMs) return ms;
    throw new InvalidArgumentError(
      `Give a duration such as 500ms, 30s or 5m, from ${minMs}ms to ${maxMs / 3_600_000}h.`,
    );
  };
}

export function seed(text: string): number {
  if (text === "random") return randomInt(2 ** 31);
  if (/^-?\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, or "random".');
}

function variable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name) return { ...earlier, [name]: value };
  throw new InvalidArgumentError("Give NAME=VALUE, such as CACHE_URL={url}.");
}

function shard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Give I/N, such as 2/4, with I from 1 to N, and N up to ${MAX_SHARDS}.`);
}

function noShard(): never {
  throw new InvalidArgumentError("Only run and test can be split into shards. Leave it out.");
}

function withShardFlag(command: Command): Command {
  const flag = new Option("--shard <I/N>", 'run one of N parts, for "locklab merge" to join');
  if (!["run", "test"].includes(command.name())) return command.addOption(flag.argParser(noShard).hideHelp());
  let isSeedRandom = false;
  command.on("option:seed", (text) => {
    isSeedRandom = text === "random";
  });
  return command.addOption(flag.argParser(shard)).hook("preAction", () => {
    if (!isSeedRandom || !command.opts().shard) return;
    throw new UsageError(
      "With --seed random, each shard would be part of a different run. Give them all one number, such as --seed $GITHUB_RUN_ID.",
    );
  });
}

export const HOUR_MS = 3_600_000;

/** For a duration that would give false comfort if a bare number were taken for ms. */
export function durationWithUnit(minMs: number, maxMs: number): (text: string) => number {
  return (text) => {
    if (/^[\d.]+$/.test(text) && Number(text) !== 0)
      throw new InvalidArgumentError(`Give it a unit, such as ${text}s or ${text}m.`);
    return durationBetween(minMs, maxMs)(text);
  };
}

export const jsonFlag = (): Option => new Option("--json", "print one JSON document and nothing else");

export function withJudgingFlags(command: Command): Command {
  withShardFlag(command)
    .addOption(
      new Option("--engine <name>", "where trials run (default: sim; real for another service or language)").choices([
        "sim",
        ...REAL_ENGINES,
      ]),
    )
    .option("--seed <n>", 'a whole number, or "random" (default: 42)', seed)
    .option("--trials <n>", "how many trials to run", wholeNumber(1, 1_000_000_000))
    .option("--time <duration>", "go on for this long, such as 30s or 8h", durationWithUnit(1, 720 * HOUR_MS))
    .option(
      "--ttl <duration>",
      "the TTL that the lock is given (default: 3s; for run, 1s, or 2s on real servers)",
      durationBetween(20, LONGEST_GIVEN_TTL_MS),
    )
    .addOption(
      new Option("--deployment <name>", "how the lock reaches Redis (default: the first that it declares)").choices(
        DEPLOYMENTS,
      ),
    )
    .addOption(new Option("--guard <kind>", "give the stock an optimistic version check").choices(["version"]))
    .option(
      "--workers <n>",
      "trials at once (default: every core; on real servers 8, or more in a search)",
      wholeNumber(1, 256),
    )
    .option("--env <NAME={url}>", "set a variable for the lock; {url}, {host} and {port} are the server's", variable)
    .option("--confirm", "replay each simulated finding on real servers")
    .addOption(new Option("--confirm-on <engine>", "the same, on this engine").choices(REAL_ENGINES))
    .addOption(
      new Option("--keep-history", "save the history and timeline of a trial that finds nothing too").hideHelp(
        !["run", "replay"].includes(command.name()),
      ),
    );
  return withReportFlags(command);
}

export function withReportFlags(command: Command): Command {
  return command
    .addOption(new Option("--fail-on <blame>", "the least blame that exits 1").choices(["bug", "limit", "none"]))
    .option("--out <dir>", "where the report is saved", DEFAULT_OUT)
    .option("--verbose", "tell every finding in full, and all that was tried")
    .addOption(jsonFlag());
}
