import { partOfSweep } from "../../../reports/headline.js";
import type { Diff, DiffFinding, LoneFinding } from "../../model/diff.js";
import type { ComparedReport, ComparedResult } from "../../model/schemas/compared-report.js";
import { hasDoubt } from "../../model/verdict.js";
import { count } from "../../model/words.js";
import { type Side, whyHidden, whyNotComparable, whyPartial } from "./doubts.js";
import { bringsFailure, findingsOf, isUnchanged, matchFindings } from "./match.js";
import type { ReadReport } from "./read.js";

/** What one report has of one lock in one scenario. Only `check` can have several such results. */
type Cell = Side & { results: ComparedResult[] };

/** A shard of a suite may have been dealt one lock of several. */
const hasOneLock = ({ command, results, shard }: ComparedReport): boolean =>
  new Set(results.map(({ lock }) => lock)).size === 1 && !(shard && command === "run");

function cellsOf(old: ComparedReport, now: ComparedReport): [Cell, Cell][] {
  const mayBeRenamed = hasOneLock(old) && hasOneLock(now);
  // A history does not say which scenario it is of.
  const both = [...old.results, ...now.results];
  const isOneCell = mayBeRenamed && both.length === 2 && both.some(({ scenario }) => scenario === null);
  const keyOf = ({ lock, scenario }: ComparedResult): string =>
    JSON.stringify([mayBeRenamed || lock, isOneCell || scenario]);
  const cells = new Map<string, [Cell, Cell]>();
  for (const [place, { results }] of [old, now].entries()) {
    for (const result of results) {
      const pair = cells.get(keyOf(result)) ?? [
        { age: "old", report: old, results: [] },
        { age: "new", report: now, results: [] },
      ];
      pair[place]?.results.push(result);
      cells.set(keyOf(result), pair);
    }
  }
  return [...cells.values()];
}

function whyAbsent({ age, report }: Side, { lock, scenario }: DiffFinding): string {
  if (scenario !== null && report.results.every((result) => result.scenario !== scenario))
    return `The ${age} report does not have the scenario ${scenario}.`;
  if (report.results.every((result) => result.lock !== lock))
    return `The ${age} report does not have the lock ${lock}.`;
  if (scenario !== null) return `The ${age} report does not have ${lock} in ${scenario}.`;
  return `The ${age} report has ${lock} only in scenarios.`;
}

/** With the reasons why `other` may have missed it. */
function lone(finding: DiffFinding, own: Cell, other: Cell, otherBugs: DiffFinding[]): LoneFinding {
  const unlike = other.results.flatMap((result) =>
    own.results.flatMap((found) => whyNotComparable({ ...other, result }, { ...own, result: found })),
  );
  const absent = other.results.length === 0 ? [whyAbsent(other, finding)] : [];
  const doubts = [...whyPartial(other), ...absent, ...unlike, ...whyHidden(other, finding, otherBugs)];
  return { ...finding, doubts: [...new Set(doubts)] };
}

function versionsOf({ versions, results }: ComparedReport): Map<string, string> {
  const servers = [...new Set(results.flatMap(({ server }) => server ?? []))].sort().join(", ");
  return new Map(Object.entries({ ...versions, ...(servers && { server: servers }) }));
}

function differingVersions(old: ComparedReport, now: ComparedReport): Diff["versions"] {
  const [before, after] = [versionsOf(old), versionsOf(now)];
  // A log has no server, and an earlier version named none.
  if (!before.has("server") || !after.has("server")) for (const known of [before, after]) known.delete("server");
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, old: before.get(name) ?? null, new: after.get(name) ?? null }))
    .filter((version) => version.old !== version.new);
}

function warningsAbout(report: ComparedReport, cells: [Cell, Cell][]): string[] {
  const doubtful = report.results.filter(hasDoubt).length;
  const missing = cells.filter(([, { results }]) => results.length === 0).length;
  return [
    ...whyPartial({ age: "new", report }),
    ...report.results.flatMap((result) => partOfSweep(result) ?? []).map((part) => `The new search ran only ${part}.`),
    ...(doubtful > 0 ? [`The new report has ${count(doubtful, "inconclusive result")}.`] : []),
    ...(missing > 0 ? [`The new report lacks ${count(missing, "result")} of the old one.`] : []),
  ];
}

const bugsIn = (findings: DiffFinding[]): DiffFinding[] => findings.filter(({ blame }) => blame === "bug");

/** Which findings two reports share, and which went or came. */
export function diff(old: ReadReport, now: ReadReport): Diff {
  const cells = cellsOf(old, now);
  const isSearch = [old, now].some(({ command }) => command === "test");
  const compared = cells.map(([before, after]) => {
    const { pairs, onlyOld, onlyNew } = matchFindings(findingsOf(before.results), findingsOf(after.results), isSearch);
    const changed = pairs.filter((pair) => !isUnchanged(pair));
    const oldBugs = bugsIn([...onlyOld, ...changed.map((pair) => pair.old)]);
    const newBugs = bugsIn([...onlyNew, ...changed.map((pair) => pair.new)]);
    return {
      shared: pairs.filter(isUnchanged),
      changed: changed.map((pair) => ({ ...pair, fails: bringsFailure(pair) })),
      came: onlyNew.map((finding) => lone(finding, after, before, oldBugs)),
      gone: onlyOld.map((finding) => lone(finding, before, after, newBugs)),
    };
  });
  const changed = compared.flatMap((cell) => cell.changed);
  const came = compared.flatMap((cell) => cell.came);
  const gone = compared.flatMap((cell) => cell.gone);
  return {
    format: 1,
    command: "diff",
    exitCode: [...came, ...changed].some(({ fails }) => fails) ? 1 : 0,
    old: old.path,
    new: now.path,
    versions: differingVersions(old, now),
    shared: compared.flatMap((cell) => cell.shared),
    changed,
    came,
    went: gone.flatMap(({ doubts, ...finding }) => (doubts.length === 0 ? [finding] : [])),
    unproven: gone.filter(({ doubts }) => doubts.length > 0),
    warnings: warningsAbout(now, cells),
  };
}
