import { partOfSweep } from "../../../reports/headline.js";
import type { DiffFinding } from "../../model/diff.js";
import type { ComparedReport, ComparedResult } from "../../model/schemas/compared-report.js";
import { shardWords } from "../../model/shard.js";
import { hasDoubt } from "../../model/verdict.js";
import { count, duration, listed } from "../../model/words.js";
import { droppedPromises } from "./promises.js";

/** One of the two reports. */
export interface Side {
  age: "old" | "new";
  report: ComparedReport;
}

/** With its result for one lock and scenario. */
type Run = Side & { result: ComparedResult };

const sentences = (doubts: (string | false | undefined)[]): string[] =>
  doubts.filter((doubt) => typeof doubt === "string");

export const whyPartial = ({ age, report: { unfinished, shard } }: Side): string[] =>
  sentences([
    unfinished !== undefined && `The ${age} run did not reach its end.`,
    shard && `The ${age} report is only shard ${shardWords(shard)}.`,
  ]);

/** A default search sizes itself to its lock, so one that ran its whole sweep is no less thorough for having fewer trials. */
function isShorter(result: ComparedResult, than: ComparedResult): boolean {
  const { trials, coverage, isDefaultSearch } = result;
  if (trials >= than.trials) return false;
  if (partOfSweep(result)) return true;
  if (isDefaultSearch && than.isDefaultSearch) return false;
  return !coverage || !than.coverage || coverage.random < than.coverage.random;
}

/** A lock is checked only for what it promises. */
function whyLessIsChecked({ age, result }: Run, found: ComparedResult): string[] {
  const dropped = droppedPromises(found, result);
  const undeclared = found.declares?.filter((name) => result.declares?.includes(name) === false) ?? [];
  const { permits = 0 } = result;
  return sentences([
    dropped.length > 0 && `The ${age} lock does not claim that it ${listed(dropped)}.`,
    undeclared.length > 0 && `The ${age} lock does not declare ${listed(undeclared)}.`,
    permits > (found.permits ?? Infinity) && `The ${age} lock permits ${permits} holders, not ${found.permits}.`,
    result.learned?.keys.length === 0 &&
      (found.learned?.keys.length ?? 0) > 0 &&
      `The lab did not recognise the ${age} lock's keys, so it saw less.`,
  ]);
}

function whyOtherPlan({ age, result }: Run, found: ComparedResult): string | false {
  // A plan is scaled to its TTL.
  if (result.ttlMs !== found.ttlMs) return false;
  if (result.planDigest && found.planDigest)
    return result.planDigest !== found.planDigest && `The ${age} run had another plan.`;
  const isOneScenario = result.scenario !== null && result.scenario === found.scenario;
  return !isOneScenario && "A report from an earlier locklab does not say which plan it replayed.";
}

/** Why `run` may have missed what `found` shows. */
export function whyNotComparable(run: Run, found: Run): string[] {
  const { age, report, result } = run;
  if (report.command === "check")
    return [`The ${age} history was recorded, and may not have met the same faults.`, ...whyInconclusive(run)];
  if (report.command !== found.report.command)
    return [`The ${age} report is from ${report.command}, not ${found.report.command}.`, ...whyInconclusive(run)];
  if (result.trials === 0) return [`The ${age} run had no trial of it. ${result.reason ?? ""}`.trim()];
  const other = (what: string, own: string, theirs: string): string | false =>
    own !== theirs && `The ${age} run's ${what} was ${own}, not ${theirs}.`;
  return [
    ...whyInconclusive(run),
    ...sentences([
      isShorter(result, found.result) &&
        `The ${age} run was shorter: ${count(result.trials, "trial")}, not ${found.result.trials.toLocaleString("en-US")}.`,
      result.ttlMs !== found.result.ttlMs &&
        (other("TTL", duration(result.ttlMs), duration(found.result.ttlMs)) ||
          other("TTL", `${result.ttlMs} ms`, `${found.result.ttlMs} ms`)),
      other("engine", result.engine, found.result.engine),
      other("deployment", result.deployment, found.result.deployment),
      other("guard", result.guard ?? "none", found.result.guard ?? "none"),
      other("seed", `${report.seed}`, `${found.report.seed}`),
      report.command !== "test" && whyOtherPlan(run, found.result),
    ]),
    ...whyLessIsChecked(run, found.result),
  ];
}

const whyInconclusive = ({ age, result }: Run): string[] =>
  sentences([
    (hasDoubt(result) || result.verdict === "inconclusive") &&
      `The ${age} run was inconclusive. ${result.reason ?? ""}`.trim(),
  ]);

/** A crash ends a trial early, and a search leaves out a limit that a bug repeats. `bugs` are of the other run alone. */
export function whyHidden({ age }: Side, finding: DiffFinding, bugs: readonly DiffFinding[]): string[] {
  const hiding = bugs.find(({ check, cause }) => check === "crash" || finding.blame === "limit" || cause === "unknown");
  return hiding ? [`The ${age} run has a bug that could hide it: ${hiding.check}, ${hiding.cause}.`] : [];
}
