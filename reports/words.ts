import { damageWords } from "../lab/model/cost.js";
import { type CheckName, outcomeOf } from "../lab/model/finding.js";
import type { Coverage, Report, ReportedFinding, SavedResult } from "../lab/model/report.js";
import { count, duration, listed } from "../lab/model/words.js";
import { type Group, kindWords } from "./groups.js";
import { expectationWords } from "./headline.js";

/** What each check looks for, for a reader who has never run the lab. */
const RULES: Record<CheckName, string> = {
  overlap: "More calls were inside the critical section at once than the lock permits.",
  "lost-update": "Another write was accepted between a holder's read and its write, so the stock was oversold.",
  "foreign-release": "Another client removed, replaced or prolonged a lock while its holder still counted on it.",
  "token-order": "A fencing token repeated, or ran against the order of the grants.",
  stuck: "The faults were over and every client had finished, died or hung, yet no fresh client could get the lock.",
  unavailable: "The lock was free and a majority of the servers was up, yet a client was refused.",
  hang: "A call to the lock stayed pending far beyond its time limit or its cancelling, though its servers could be reached.",
  crash: "The lock's code killed its own process.",
  unfair: "A lock that declares itself fair let a later waiter go first.",
  unreleased: "A call had settled, and what it wrote still kept a fresh client out.",
  "needless-loss": "With no fault, a lock that renews lost its lease, or told its holder that it had.",
};

export const BLAMES = "A bug is what a careful lock of the same design avoids. A limit is what none does.";

const ENGINE_WORDS: Record<SavedResult["engine"], string> = {
  sim: "simulated",
  real: "real servers",
  docker: "real servers in Docker",
  log: "a log recorded elsewhere",
};

function serversOf(tried: readonly { server?: string | undefined }[]): string {
  const servers = [...new Set(tried.flatMap(({ server }) => server ?? []))];
  return servers.length > 0 ? ` (${servers.join(", ")})` : "";
}

/** "Seed 42, simulated (Redis 8.8.0)." A log has no seed. */
export function settingWords({ seed, results, command }: Report): string {
  if (command === "check") return `Judged from a recorded history${serversOf(results)}.`;
  const engines = [...new Set(results.map(({ engine }) => engine))].map(
    (engine) => ENGINE_WORDS[engine] + serversOf(results.filter((result) => result.engine === engine)),
  );
  return `${[`Seed ${seed}`, ...engines].join(", ")}.`;
}

export const versionWords = ({ versions }: Report): string =>
  Object.entries(versions)
    .map((entry) => entry.join(" "))
    .join(", ");

export const whereWords = ({ lock, scenario }: SavedResult): string =>
  scenario === null ? lock : `${lock} in ${scenario}`;

export const blameWords = ({ blame, accepted }: ReportedFinding): string =>
  accepted === undefined ? (blame === "bug" ? "✗ Bug" : "△ Limit") : `✓ Accepted ${blame}`;

/** A finding that is told beside another's story. */
export function alsoWords(group: Group<ReportedFinding>): string {
  const [{ blame, accepted, summary }] = group;
  return `Also ${accepted === undefined ? "a" : "an accepted"} ${blame}: ${kindWords(group)}. ${summary}`;
}

export function surpriseWords({ expected = {}, findings, grants }: SavedResult): string {
  const countsGrants = typeof expected === "object" && expected.grants !== undefined;
  const found = { ...outcomeOf(findings), ...(countsGrants && { grants }) };
  return `expected ${expectationWords(expected)}, but found ${expectationWords(found)}.`;
}

export function confirmationWords(finding: ReportedFinding): string[] {
  const { confirmed, reason } = finding;
  if (confirmed === undefined) return [];
  const where = `on real servers${serversOf([finding])}.`;
  return [confirmed ? `Confirmed ${where}` : `Not confirmed ${where} ${reason}`];
}

/** What a reader needs beside a finding's story, each under its heading. */
export function factsOf(finding: ReportedFinding): [heading: string, text: string][] {
  const { damage, fix, check, promise, accepted, skewMs, occurrences = 1 } = finding;
  const facts: [string, string | undefined | false][] = [
    ["Damage", damage && damageWords(damage)],
    ["Fix", fix],
    ["Broken promise", promise],
    ["Rule", `${check}: ${RULES[check]}`],
    ["Clocks", skewMs !== undefined && `A skew of ${skewMs} ms between the clients' clocks would explain it.`],
    ["Accepted", accepted],
    ["Seen", occurrences > 1 && count(occurrences, "time")],
    ["Confirmation", confirmationWords(finding)[0]],
  ];
  return facts.flatMap(([heading, text]) => (text ? [[heading, text]] : []));
}

export const errorWords = ({ errors = [] }: SavedResult): string[] =>
  errors.map((error) => `With no fault, a call threw: "${error}"`);

/** What a lock claims, and what was tried on it. */
export function aboutWords(result: SavedResult): string[] {
  const { coverage, trials, engine, ttlMs } = result;
  return [
    ...briefAboutWords(result),
    ...(trials > 0 && engine !== "log" ? [`The lock was given a TTL of ${duration(ttlMs)}.`] : []),
    ...(coverage && trials > 0 ? [coverageWords(coverage)] : []),
  ];
}

/** What a lock claims, and whatever bears on the verdict. */
export function briefAboutWords(result: SavedResult): string[] {
  const { lock, claims, notes, unusedAccepts = [], coverage, verdict, reason } = result;
  const stalls = coverage?.stalls;
  return [
    ...(result.trials > 0 && result.engine !== "log" ? [`${lock} ${claims}.`] : []),
    ...notes,
    ...errorWords(result),
    ...unusedAccepts.map(
      ({ check, cause }) =>
        `The accept entry for ${check}${cause ? `, ${cause}` : ""} matched no finding. Remove it if it is fixed.`,
    ),
    ...(stalls
      ? [`The machine stalled in ${count(stalls.trials, "trial")}, for ${duration(stalls.worstMs)} at worst.`]
      : []),
    // With no bug, the headline gives the reason.
    ...(verdict === "violated" && reason && result.findings.some(({ blame }) => blame === "bug" || !coverage)
      ? [`Not all could be tried. ${reason}`]
      : []),
  ];
}

function coverageWords({ sweep, sweepSize, random, longTtl, faults }: Coverage): string {
  const kinds = Object.entries(faults);
  const sum = (field: "planned" | "fired"): number => kinds.reduce((total, [, counts]) => total + counts[field], 0);
  const fired = kinds.filter(([, counts]) => counts.fired > 0).map(([kind]) => kind);
  const long = longTtl ? ` The TTL was ${duration(longTtl.ttlMs)} in ${count(longTtl.trials, "trial")}.` : "";
  const ofKinds = fired.length > 0 ? ` Their kinds were ${listed(fired.sort())}.` : "";
  return (
    `The search ran ${sweep} of its ${count(sweepSize, "systematic plan")}, and ${count(random, "random plan")}.${long} ` +
    `Of ${count(sum("planned"), "planned fault")}, ${sum("fired").toLocaleString("en-US")} happened.${ofKinds}`
  );
}

export const FILE_NAMES: Report["files"] = {
  json: "report.json",
  html: "report.html",
  junit: "junit.xml",
  markdown: "report.md",
};

/** Where to look, and which files had to take another name. */
export function savedWords({ files, results }: Report): string[] {
  const displaced = (["json", "html", "junit", "markdown"] as const)
    .filter((format) => files[format].split("/").at(-1) !== FILE_NAMES[format])
    .map((format) => `${FILE_NAMES[format]} is not locklab's, so it was left alone. See ${files[format]}`);
  const [kept, ...more] = results.flatMap(({ keptHistory }) => keptHistory ?? []);
  const others = more.length > 0 ? `, and ${more.length} more beside it` : "";
  return [...displaced, ...(kept ? [`Kept history: ${kept}${others}`] : []), `Report: ${files.html}`];
}
