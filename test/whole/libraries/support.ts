import { expect } from "vitest";
import type { Report } from "../../../lab/model/report.js";

type Finding = Report["results"][number]["findings"][number];

export const kindOf = ({ check, cause }: Finding): string => `${check} ${cause}`;

/** A default search begins with these same plans, so it finds all that they do. */
export const FIRST_PLANS = { trials: 300 };

export function bugsIn(report: Report): Finding[] {
  expect(report.exitCode).toBe(1);
  return report.results.flatMap(({ findings }) => findings).filter(({ blame }) => blame === "bug");
}
