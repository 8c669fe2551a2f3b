import type { Cost, Percentiles } from "../lab/model/cost.js";

export const figure = (value: number): string => value.toFixed(value < 10 ? 1 : 0);

export const costCaption = ({ simulated }: Cost): string =>
  `Cost, ${simulated ? "simulated" : "on real servers"} (times in ms, p50/p99)`;

interface CostColumn {
  title: string;
  /** The heading on two lines of a terminal. */
  short: [string, string];
  text(cost: Cost): string;
  /** What to plot: one figure, or p50 and p99, or nothing. */
  values(cost: Cost): number[];
}

const figures = (read: (cost: Cost) => number | null, words = figure): Pick<CostColumn, "text" | "values"> => ({
  text: (cost) => {
    const value = read(cost);
    return value === null ? "-" : words(value);
  },
  values: (cost) => [read(cost) ?? []].flat(),
});

const percentiles = (read: (cost: Cost) => Percentiles | null): Pick<CostColumn, "text" | "values"> => {
  const values = (cost: Cost): number[] => {
    const times = read(cost);
    return times ? [times.p50, times.p99] : [];
  };
  return { values, text: (cost) => values(cost).map(figure).join("/") || "-" };
};

export const COST_COLUMNS: CostColumn[] = [
  {
    title: "Success",
    short: ["got", "it"],
    ...figures(
      (cost) => cost.successRate,
      (rate) => `${Math.round(100 * rate)}%`,
    ),
  },
  { title: "Wait", short: ["", "wait"], ...percentiles((cost) => cost.waitMs) },
  { title: "Hold", short: ["", "hold"], ...percentiles((cost) => cost.holdMs) },
  { title: "Acquisitions a second", short: ["locks", "a sec"], ...figures((cost) => cost.acquisitionsPerSecond) },
  { title: "Commands an acquisition", short: ["cmds", "each"], ...figures((cost) => cost.commandsPerAcquisition) },
  { title: "Command latency", short: ["command", "latency"], ...percentiles((cost) => cost.commandLatencyMs) },
  { title: "Recovery", short: ["after a", "death"], ...figures((cost) => cost.recoveryMs) },
  {
    title: "Evenness",
    short: ["even", "ness"],
    ...figures(
      (cost) => cost.evenness,
      (share) => share.toFixed(2),
    ),
  },
];
