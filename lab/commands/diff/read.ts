import { statSync } from "node:fs";
import { dirname, join, win32 } from "node:path";
import { FILE_NAMES } from "../../../reports/words.js";
import { type ComparedReport, type ComparedResult, comparedReportSchema } from "../../model/schemas/compared-report.js";
import { savedPlanSchema } from "../../model/schemas/saved-plan.js";
import { planDigestOf } from "../digest.js";
import { savedFileReaders } from "../read-json.js";

const { orExplain, readJson } = savedFileReaders(`Give a ${FILE_NAMES.json} that locklab saved, or its folder.`);

export type ReadReport = ComparedReport & { path: string };

/** A result that an earlier version saved has no digest, but its finding's plan may be beside it. */
function digestBeside(path: string, { findings }: ComparedResult): string | undefined {
  const plan = join(dirname(path), win32.basename(findings[0]?.replay ?? ""));
  try {
    return planDigestOf(readJson(savedPlanSchema, plan, "plan").plan);
  } catch {
    return undefined;
  }
}

export function readReport(given: string): ReadReport {
  const path = orExplain(given, () => statSync(given)).isDirectory() ? join(given, FILE_NAMES.json) : given;
  const report = readJson(comparedReportSchema, path, "report");
  if (report.command === "replay" || report.command === "run")
    for (const result of report.results) result.planDigest ??= digestBeside(path, result);
  return { ...report, path };
}
