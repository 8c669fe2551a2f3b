import XmlBuilder from "fast-xml-builder";
import type { Report, SavedFinding, SavedResult } from "../lab/model/report.js";
import { shardWords } from "../lab/model/shard.js";
import { frameLines, placeWords } from "./code.js";
import { SIGNATURE } from "./files.js";
import { headline, partOfSweep, UNFINISHED_WORDS } from "./headline.js";
import { adviceWords, marginsHeadline } from "./margins.js";
import { storyLines } from "./terminal/finding.js";
import { colorsFor } from "./terminal/style.js";
import { plain, replayCommand } from "./text.js";
import { aboutWords, blameWords, factsOf, surpriseWords } from "./words.js";

interface Case {
  suite: string;
  name: string;
  outcome?: { tag: "failure" | "error" | "skipped"; type?: string; message: string } | undefined;
  lines: string[];
}

function findingLines(finding: SavedFinding, { exec }: SavedResult): string[] {
  const place = placeWords(finding);
  return [
    `${blameWords(finding)}: ${finding.summary}`,
    ...storyLines(finding, colorsFor(false)),
    ...(place ? [place, ...frameLines(finding)] : []),
    ...factsOf(finding).map((fact) => fact.join(": ")),
    ...(finding.replay ? [`Replay: ${replayCommand(finding.replay, exec)}`] : []),
    "",
  ];
}

const failureOf = ({ check, summary }: SavedFinding): Case["outcome"] => ({
  tag: "failure",
  type: check,
  message: summary,
});

/** What befell a result apart from its findings. */
function outcomeOf(result: SavedResult): Case["outcome"] {
  const { verdict, exitCode, reason, findings } = result;
  if (exitCode === 1 && result.advice?.outcome === "none")
    return { tag: "failure", type: "no-ttl", message: marginsHeadline(result) };
  if (exitCode === 1 && !findings.some(({ fails }) => fails))
    return { tag: "failure", type: "unexpected", message: surpriseWords(result) };
  if (verdict === "not-applicable") return { tag: "skipped", message: reason ?? verdict };
  if (exitCode === 3 || verdict === "inconclusive")
    return { tag: "error", type: "inconclusive", message: reason ?? verdict };
  return undefined;
}

/** A cell of a suite is one case. Elsewhere each finding is, beside one that is always there for the command itself. */
function casesOf(result: SavedResult, report: Report): Case[] {
  const { command } = report;
  const { lock: suite, scenario, findings } = result;
  if (command === "run") {
    const failing = findings.find(({ fails }) => fails);
    const outcome = failing ? failureOf(failing) : outcomeOf(result);
    return [
      {
        suite,
        name: scenario ?? command,
        outcome,
        lines: findings.flatMap((finding) => findingLines(finding, result)),
      },
    ];
  }
  return [
    {
      suite,
      // No count is in the name, by which CI systems follow a case from run to run.
      name: `${command} reaches a verdict${partOfSweep(result) ? " on a part of its sweep" : ""}`,
      outcome: outcomeOf(result),
      lines: [
        ...(result.coverage ? [headline({ ...report, results: [result] })] : []),
        ...(result.margins ? [marginsHeadline(result), ...adviceWords(result)] : []),
        ...aboutWords(result),
        ...(result.remarks ?? []),
      ],
    },
    ...findings.map((finding, index) => {
      const { check, cause, blame, fails } = finding;
      // A log can show one kind many times, and CI systems merge cases of one name.
      const name = `${check}, ${cause} (${blame})${command === "check" ? ` ${index + 1}` : ""}`;
      return { suite, name, outcome: fails ? failureOf(finding) : undefined, lines: findingLines(finding, result) };
    }),
  ];
}

/** Its cells may all have passed, and still an unfinished run has not. */
function endingCases({ command, unfinished }: Report): Case[] {
  if (!unfinished) return [];
  const outcome = { tag: "error", type: unfinished, message: UNFINISHED_WORDS[unfinished] } as const;
  return [{ suite: "locklab", name: `${command} runs to its end`, outcome, lines: [] }];
}

function tallies(cases: readonly Case[]) {
  const tally = (tag: string): number => cases.filter(({ outcome }) => outcome?.tag === tag).length;
  return { $tests: cases.length, $failures: tally("failure"), $errors: tally("error"), $skipped: tally("skipped") };
}

function caseElement({ suite, name, outcome, lines }: Case) {
  const text = lines.map(plain).join("\n");
  const names = { $classname: plain(suite), $name: plain(name), $time: 0 };
  if (!outcome) return { ...names, ...(text && { "system-out": text }) };
  return { ...names, [outcome.tag]: { $type: outcome.type, $message: plain(outcome.message), "#text": text } };
}

function propertiesOf(suite: string, { seed, versions, results }: Report) {
  const server = results.find(({ lock }) => lock === suite)?.server;
  return Object.entries({ seed, ...(server && { server }), ...versions }).map(([name, value]) => ({
    $name: plain(name),
    $value: plain(String(value)),
  }));
}

/** It has a failure exactly where the gate gives exit code 1. */
export function junitReport(report: Report): string {
  const cases = [...report.results.flatMap((result) => casesOf(result, report)), ...endingCases(report)];
  const testsuite = [...new Set(cases.map(({ suite }) => suite))].map((name) => {
    const own = cases.filter(({ suite }) => suite === name);
    const property = propertiesOf(name, report);
    return { $name: plain(name), ...tallies(own), properties: { property }, testcase: own.map(caseElement) };
  });
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "$",
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  const title = `locklab ${report.command}${report.shard ? `, shard ${shardWords(report.shard)}` : ""}`;
  // Jenkins's schema has `skipped` for a suite, and not for the whole.
  const { $skipped, ...totals } = tallies(cases);
  const xml = builder.build({ testsuites: { $name: title, ...totals, testsuite } });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${SIGNATURE}\n${xml}`;
}
