import { relative } from "node:path";
import { replayCommand, shellWord } from "../model/replay-command.js";
import { type CommandResults, DEFAULT_OUT, type Report, type SavedResult } from "../model/report.js";
import type { Flags } from "./options.js";

/** What a reader most wants to see of a suite, best first. A lock that takes no key teaches least. */
const INTERESTS: ((cell: SavedResult) => boolean)[] = [
  ({ exitCode }) => exitCode === 1,
  ({ exitCode }) => exitCode === 3,
  ({ findings, learned }) => learned?.keys.length !== 0 && findings.some(({ blame }) => blame === "bug"),
  ({ findings }) => findings.length > 0,
  ({ trials }) => trials > 0,
];

const commandLine = (words: string[], flags: Record<string, string | number | false | undefined>): string =>
  [
    "locklab",
    ...words.map(shellWord),
    ...Object.entries(flags).flatMap(([name, value]) =>
      value === undefined || value === false ? [] : [`--${name}`, shellWord(String(value))],
    ),
  ].join(" ");

/** After a suite: a command that tells one cell's story, or that searches its lock if the stories have been told. */
export function nextCommand(report: Report, { results }: CommandResults, flags: Flags): string | undefined {
  if (report.command !== "run" || report.shard) return undefined;
  const index = INTERESTS.map((isOfInterest) => report.results.findIndex(isOfInterest)).find((at) => at >= 0) ?? -1;
  const [cell, subject] = [report.results[index], results[index]?.subject];
  if (!cell?.scenario || !subject) return undefined;
  // A merge does not know the run's flags, and no output has the values of --env. A plan has what it needs of both.
  if (report.mergedShards || flags.env) {
    const plan = cell.findings[0]?.replay;
    return plan && replayCommand(plan, cell.exec);
  }
  const lock = subject.file ? relative(".", subject.file).replace(/^-/, "./-") : cell.lock;
  const { exec } = cell;
  const { engine, deployment, guard, ttl, seed, trials, out } = flags;
  const kept = { exec, engine, deployment, guard, ttl: ttl && `${ttl}ms`, out: out !== DEFAULT_OUT && out };
  if (flags.namesScenarios || flags.verbose || (cell.verdict === "held" && cell.exitCode === 0))
    return commandLine(["test", ...(exec ? [] : [lock])], kept);
  return commandLine(["run", cell.scenario], { lock: !exec && lock, ...kept, seed, trials });
}
