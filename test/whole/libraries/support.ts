import { expect } from "vitest";
import type { Report } from "../../../lab/model/report.js";
import { locklab, scratchFolder } from "../../support/cli.js";

type Finding = Report["results"][number]["findings"][number];

export const kindOf = ({ check, cause }: Finding): string => `${check} ${cause}`;

/** A default search begins with these same plans, so it finds all that they do. */
export const FIRST_PLANS = ["--trials", "300"];

/** Runs from the repository, and saves elsewhere. */
export async function bugsOf(...args: string[]): Promise<Finding[]> {
  const run = await locklab([...args, "--json", "--out", scratchFolder()], { cwd: "." });
  const report: Report = run.report;
  expect(report.exitCode).toBe(1);
  return report.results.flatMap(({ findings }) => findings).filter(({ blame }) => blame === "bug");
}
