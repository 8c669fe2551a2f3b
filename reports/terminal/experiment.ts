import type { ExperimentOptions, Measurement, PublishedExperiment } from "../../lab/model/measurement.js";
import { count } from "../../lab/model/words.js";
import { paragraph } from "./style.js";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function rowLine({ variant, acknowledged, lost, refused, interval, problem }: Measurement): string {
  if (problem) return `Pausing ${variant}: inconclusive. ${problem}`;
  const share = lost === 0 ? "none" : percent(lost / acknowledged);
  const refusals = refused > 0 ? `, ${refused} refused` : "";
  return `Pausing ${variant}: ${share} (${lost} of ${acknowledged}${refusals}; ${interval.map(percent).join(" to ")})`;
}

export function experimentReport(
  { title, published, caveat }: PublishedExperiment,
  { seed, trials }: ExperimentOptions,
  rows: Measurement[],
): string {
  const lines = (fencing: boolean): string[] =>
    rows.filter((row) => row.fencing === fencing).map((row) => paragraph(rowLine(row), 2));
  return [
    paragraph(`${title}.`),
    "",
    "Acknowledged updates lost, with the token ignored",
    `  Published: about ${Math.round(100 * published)}%`,
    ...lines(false),
    "",
    "The same plans with fencing",
    ...lines(true),
    "",
    paragraph(caveat),
    paragraph(
      `Seed ${seed}, ${count(trials, "trial")} for each line, 95% intervals. docs/catalogue.md explains the figures.`,
    ),
  ].join("\n");
}
