import { join, parse, relative, sep } from "node:path";
import type { History } from "../lab/model/history.js";
import { YOUR_COMMAND } from "../lab/model/replay-command.js";
import type { Gated, Report, Result, SavedHistory, SavedPlan, SavedResult } from "../lab/model/report.js";
import { addressesIn } from "../lab/model/secrets.js";
import { type CodeSite, sourceWords } from "../lab/model/source.js";
import { isOursToWrite, removeEarlier, UnsavedError, writeTogether } from "./files.js";
import { htmlReport } from "./html/page.js";
import { junitReport } from "./junit.js";
import { markdownReport } from "./markdown.js";
import { slug, uniqueNames } from "./text.js";
import { FILE_NAMES } from "./words.js";

export type Draft = Omit<Report, "results" | "files"> & { results: Gated<Result>[] };

export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** A command must not write over the file that it was given. */
const SUFFIXES: Partial<Record<Report["command"], string[]>> = { replay: ["replayed"], check: ["checked"] };

/** Unlike a finding, it says nothing once the lock has changed, so it goes with the report that names it. */
const KEPT_HISTORY = /^[^.]+\.[^.]+\.kept(\.\d+)?\.history\.json$/;

const portable = (path: string): string => path.replaceAll(sep, "/");

export function savedPlan(
  { lock, scenario, subject }: Pick<Result, "lock" | "scenario" | "subject">,
  { plan }: History,
  versions: Report["versions"],
  folder: string,
): SavedPlan {
  const { file, exec, packages } = subject;
  const env = addressesIn(subject.env);
  return {
    format: 1,
    lock: {
      name: lock,
      ...(file && { file: portable(relative(".", file)), fileFromPlan: portable(relative(folder, file)) }),
      ...(exec && { exec: YOUR_COMMAND }),
      ...(Object.keys(env).length > 0 && { env }),
    },
    scenario,
    versions: { ...versions, ...packages },
    plan,
  };
}

/** It quotes only the code that its findings show. The rest may be the line that has a password. */
function quotingLess(history: History, { findings }: Result): History {
  const shown = findings.flatMap(({ history: own, source }) => (own === history && source ? sourceWords(source) : []));
  const bare = (site: CodeSite): CodeSite => (shown.includes(sourceWords(site.focus)) ? site : { ...site, lines: [] });
  return history.trace ? { ...history, trace: { ...history.trace, sites: history.trace.sites.map(bare) } } : history;
}

/** One event a line, so that it can be read and compared. */
function historyJson(whole: History, result: Result): string {
  const { events, ...history } = quotingLess(whole, result);
  const rest: Omit<SavedHistory, "events"> = { ...history, lock: result.subject.declaration, server: result.server };
  const lines = events.map((event) => `  ${JSON.stringify(event)}`).join(",\n");
  return `${JSON.stringify(rest).slice(0, -1)},"events":[\n${lines}\n]}\n`;
}

/** The usual place of one format, or `report.2.md` and so on where a file of somebody else's has it. */
function placeOf(fileName: string, folder: string): string {
  const { name, ext } = parse(fileName);
  const pathOf = (stem: string): string => portable(join(folder, stem + ext));
  return pathOf(uniqueNames()(name, (stem) => isOursToWrite(pathOf(stem))));
}

/** Saves the report in every format, and a plan and a history for each finding. */
export async function saveReport(draft: Draft, folder: string): Promise<Report> {
  const files = new Map<string, string>();
  const stems = new Map<History, string>();
  const unique = uniqueNames();
  const isFree = (name: string): boolean =>
    ["plan", "history"].every((kind) => isOursToWrite(join(folder, `${name}.${kind}.json`)));
  const isReplayable = draft.command !== "check";

  const stemFor = (result: Result, { history, check, cause, blame }: Result["findings"][number]): string => {
    const known = stems.get(history);
    if (known) return known;
    const what = result.scenario === null ? [check, cause, ...(blame === "limit" ? [blame] : [])] : [result.scenario];
    const wanted = [result.lock, ...what, ...(SUFFIXES[draft.command] ?? [])].map(slug).join(".");
    const stem = join(folder, unique(wanted, isFree));
    stems.set(history, stem);
    if (isReplayable) files.set(`${stem}.plan.json`, asJson(savedPlan(result, history, draft.versions, folder)));
    files.set(`${stem}.history.json`, historyJson(history, result));
    return stem;
  };

  const keep = (result: Result, history: History): string => {
    const wanted = [result.lock, result.scenario ?? "replayed", "kept"].map(slug).join(".");
    const path = join(folder, `${unique(wanted, isFree)}.history.json`);
    files.set(path, historyJson(history, result));
    return portable(path);
  };

  const results = draft.results.map((result): SavedResult => {
    const { subject: _, keptHistory, ...rest } = result;
    const findings = result.findings.map((finding) => {
      const stem = portable(stemFor(result, finding));
      return { ...finding, ...(isReplayable && { replay: `${stem}.plan.json` }), history: `${stem}.history.json` };
    });
    return { ...rest, findings, ...(keptHistory && { keptHistory: keep(result, keptHistory) }) };
  });
  const places = {
    json: placeOf(FILE_NAMES.json, folder),
    html: placeOf(FILE_NAMES.html, folder),
    junit: placeOf(FILE_NAMES.junit, folder),
    markdown: placeOf(FILE_NAMES.markdown, folder),
  };
  const { results: _, ...head } = draft;
  const report = { ...head, files: places, results };
  files.set(places.html, htmlReport(report, draft.results));
  files.set(places.junit, junitReport(report));
  files.set(places.markdown, markdownReport(report));
  files.set(places.json, asJson(report));
  await writeTogether(folder, files).catch((error) => {
    throw new UnsavedError(error.message, report);
  });
  // A check may have been given one of them.
  if (draft.command !== "check") await removeEarlier(folder, KEPT_HISTORY, [...files.keys()]);
  return report;
}
