import type { Expectation } from "../lab/model/finding.js";
import { type Coverage, type LogSummary, NOT_REACHED, type Report, type SavedResult } from "../lab/model/report.js";
import { count, listed } from "../lab/model/words.js";
import { groupedFindings, isBug } from "./groups.js";
import { marginsHeadline } from "./margins.js";

export function expectationWords(expected: Expectation): string {
  if (expected === "not-applicable") return "not applicable";
  const { grants, ...checks } = expected;
  const words = listed(Object.entries(checks).map(([check, blame]) => `${check} (${blame})`)) || "nothing";
  return grants === undefined ? words : `${words}, with ${count(grants, "grant")}`;
}

export const UNFINISHED_WORDS = {
  interrupted: "Interrupted, so this is only what ran.",
  running: "Saved while it was still running, so this is only what had run.",
};

/** The verdict of a whole report, after whatever keeps it from being that of a whole run. */
export function headline(report: Report): string {
  const { shard, unfinished } = report;
  const part = shard && `Shard ${shard.index} of ${shard.count} only: "locklab merge" gives the run's verdict.`;
  const [only] = report.results;
  const silence = report.command === "test" && only?.renewsSilently && only.trials > 0 && silenceWords(only);
  return [part, unfinished && UNFINISHED_WORDS[unfinished], verdictWords(report), silence].filter(Boolean).join(" ");
}

/** The causes of the limits that a holder escapes when it is told in time that its lease is over. */
const FOR_WANT_OF_A_SIGNAL = ["network", "stale-grant", "slow-work"];

function silenceWords({ findings }: SavedResult): string {
  const limits = FOR_WANT_OF_A_SIGNAL.filter((cause) =>
    findings.some((finding) => finding.blame === "limit" && finding.cause === cause),
  );
  const follow = `: ${count(limits.length, "limit")} follow${limits.length === 1 ? "s" : ""} from that (${listed(limits)})`;
  return `It is a renewing lock whose holder is never told of a loss${limits.length > 0 ? follow : ""}.`;
}

/** "60 of the sweep's 250 plans", if a search ran no more of it than that. */
export function partOfSweep({
  coverage,
}: {
  coverage?: Pick<Coverage, "sweep" | "sweepSize" | "random"> | undefined;
}): string | undefined {
  if (!coverage || coverage.sweep >= coverage.sweepSize) return undefined;
  const { sweep, sweepSize, random } = coverage;
  const others = random > 0 ? ` and ${count(random, "random plan")}` : "";
  return `${sweep.toLocaleString("en-US")} of the sweep's ${count(sweepSize, "plan")}${others}`;
}

function verdictWords({ command, results, unfinished }: Report): string {
  const [only] = results;
  if (!only) return unfinished ? "Inconclusive: no trial had run." : "It had no cell to run.";
  if (command === "run") return suiteHeadline(results, "cell");
  if (results.length > 1) return suiteHeadline(results, "run");
  if (only.margins) return marginsHeadline(only);
  const { lock, verdict, trials, findings, reason } = only;
  const part = partOfSweep(only);
  if (verdict === "inconclusive") return `Inconclusive for ${lock}${part ? `, after ${part}` : ""}. ${reason}`;
  if (verdict === "not-applicable") return `Not applicable to ${lock}. ${reason}`;
  if (only.log) return logHeadline(only, only.log);
  const within = `in ${part ?? count(trials, "trial")}`;
  if (verdict === "held") return `${lock} held: nothing was found ${within}.`;
  if (command === "replay" || command === "check")
    return `${lock} broke ${command === "check" ? "in this history" : "under this plan"}: ${listed([...new Set(findings.map(({ check }) => check))])}.`;
  const groups = groupedFindings(only);
  const bugs = groups.filter(isBug);
  const accepted = bugs.filter((bug) => bug.every((finding) => finding.accepted !== undefined)).length;
  const limits = groups.length > bugs.length ? count(groups.length - bugs.length, "limit") : "no limits";
  if (bugs.length === 0 && reason) return `Inconclusive for ${lock}, with no bug found ${within}. ${reason}`;
  if (bugs.length === 0) return `${lock}: no bug found ${within}. It has ${limits}.`;
  return `${lock}: ${count(bugs.length, "bug")} found ${within}${accepted > 0 ? `, ${accepted} of them accepted` : ""}. It ${groups.length > bugs.length ? "also " : ""}has ${limits}.`;
}

function logHeadline(
  { lock, remarks = [] }: SavedResult,
  { holds, keys, clients, overlaps, tokenFaults }: LogSummary,
): string {
  const among = `in ${count(holds, "hold")} of ${count(keys, "key")} by ${count(clients, "client")}`;
  const found = [
    ...(overlaps > 0 ? [count(overlaps, "overlap")] : []),
    ...(tokenFaults > 0 ? [`${count(tokenFaults, "token")} out of order`] : []),
  ];
  return `${lock}: ${listed(found) || "no violation"} found ${among}.${remarks.length > 0 ? " See the remarks too." : ""}`;
}

function suiteHeadline(results: readonly SavedResult[], noun: string): string {
  const tally = (words: string, test: (result: SavedResult) => boolean): string[] => {
    const matching = results.filter(test).length;
    return matching > 0 ? [`${matching} ${words}`] : [];
  };
  const hasBug = ({ findings }: SavedResult): boolean => findings.some(({ blame }) => blame === "bug");
  const parts = [
    ...tally("held", ({ verdict }) => verdict === "held"),
    ...tally("showed a limit", (result) => result.verdict === "violated" && !hasBug(result)),
    ...tally("showed a bug", hasBug),
    ...tally("inconclusive", ({ verdict, reason }) => verdict === "inconclusive" && reason !== NOT_REACHED),
    ...tally("not reached", ({ reason }) => reason === NOT_REACHED),
    ...tally("not applicable", ({ verdict }) => verdict === "not-applicable"),
  ];
  const unexpected = results.filter(({ asExpected }) => asExpected === false).length;
  const expectation =
    unexpected > 0
      ? ` ${unexpected} ${unexpected === 1 ? "was" : "were"} not as expected.`
      : results.some(({ asExpected }) => asExpected) &&
          results.every(({ asExpected, verdict }) => asExpected || verdict === "not-applicable")
        ? " All as expected."
        : "";
  return `${count(results.length, noun)}: ${parts.join(", ")}.${expectation}`;
}
