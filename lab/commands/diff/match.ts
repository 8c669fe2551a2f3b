import { groupedFindings } from "../../../reports/groups.js";
import type { DiffFinding, DiffPair } from "../../model/diff.js";
import { type CheckName, isOfKind } from "../../model/finding.js";
import type { ComparedResult } from "../../model/schemas/compared-report.js";

/** A finding that a scenario does not expect fails the run through its cell. */
function withFails(result: ComparedResult): ComparedResult["findings"] {
  const { expected, asExpected, exitCode } = result;
  const isFailedCell = asExpected === false && exitCode === 1;
  return result.findings.map((finding) => {
    const isExpected = typeof expected === "object" && expected[finding.check] === finding.blame;
    return { ...finding, fails: finding.fails || (isFailedCell && !isExpected) };
  });
}

/** The bugs and limits of one lock in one scenario, each once however often a log shows it. */
export function findingsOf(results: readonly ComparedResult[]): DiffFinding[] {
  const all = results.flatMap((result) =>
    withFails(result).map(({ replay: _, ...finding }) => ({
      lock: result.lock,
      scenario: result.scenario,
      ...finding,
    })),
  );
  const findings = all.filter((finding) => all.find(isOfKind(finding)) === finding);
  return groupedFindings({ findings }).map((group) => ({ ...group[0], checks: group.map(({ check }) => check) }));
}

const familyOf = (check: CheckName): CheckName => (check === "lost-update" ? "overlap" : check);

/** The checks of `finding` that `other` lacks. An overlap stands for its lost update. */
const checksBeyond = (finding: DiffFinding, other: DiffFinding): CheckName[] =>
  finding.checks.filter((check) => !other.checks.map(familyOf).includes(familyOf(check)));

const sharesCheck = (pair: DiffPair): boolean => checksBeyond(pair.new, pair.old).length < pair.new.checks.length;
const sharesCause = (pair: DiffPair): boolean => pair.old.cause === pair.new.cause;
const sharesBlame = (pair: DiffPair): boolean => pair.old.blame === pair.new.blame;

export const isUnchanged = (pair: DiffPair): boolean =>
  sharesCause(pair) &&
  sharesBlame(pair) &&
  checksBeyond(pair.new, pair.old).length + checksBeyond(pair.old, pair.new).length === 0;

/** Whether a change brought a failing finding, and not only a milder form of the old one. */
export function bringsFailure(pair: DiffPair): boolean {
  const hasNewCheck = checksBeyond(pair.new, pair.old).length > 0;
  const isMilder = sharesCause(pair) && !hasNewCheck && pair.new.blame === "limit";
  return pair.new.fails && !isMilder;
}

const hasSameCause = (pair: DiffPair): boolean =>
  sharesCause(pair) && (sharesCheck(pair) || (sharesBlame(pair) && pair.new.blame === "limit"));

/** A search has many unrelated limits that differ only in their cause. */
const hasOtherCause = (pair: DiffPair, isSearch: boolean): boolean =>
  sharesCheck(pair) && (!isSearch || (sharesBlame(pair) && pair.new.blame === "bug"));

/** Pairs the findings that are one, surest first. */
export function matchFindings(olds: DiffFinding[], news: DiffFinding[], isSearch: boolean) {
  const pairs: DiffPair[] = [];
  const [onlyOld, onlyNew] = [new Set(olds), new Set(news)];
  const pairUp = (candidates: Iterable<DiffFinding>, isAlike: (pair: DiffPair) => boolean): void => {
    for (const old of onlyOld) {
      const match = [...candidates].find((finding) => isAlike({ old, new: finding }));
      if (!match) continue;
      pairs.push({ old, new: match });
      onlyOld.delete(old);
      onlyNew.delete(match);
    }
  };
  pairUp(onlyNew, isUnchanged);
  pairUp(onlyNew, hasSameCause);
  // Several bugs may have become one limit, since a limit is all that one cause breaks.
  pairUp(news, hasSameCause);
  const unmatched = [...onlyNew];
  for (const candidates of [onlyNew, unmatched]) pairUp(candidates, (pair) => hasOtherCause(pair, isSearch));
  return { pairs, onlyOld: [...onlyOld], onlyNew: [...onlyNew] };
}
