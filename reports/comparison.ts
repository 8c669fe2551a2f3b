import type { Cost } from "../lab/model/cost.js";
import type { Result } from "../lab/model/report.js";
import { SERVICES } from "../lab/model/service.js";
import { figure } from "./cost.js";
import { table } from "./markdown.js";

/**
 * Each column is the worst outcome of its scenarios. A lock with votes to spare can hold in one of them, and fall to
 * the same fault in another.
 */
const SAFETY: Record<string, string[]> = {
  "slow work": ["slow-work"],
  "cut off": ["holder-cut-off", "member-cut-off"],
  "pause of 2 TTL": ["gc-pause"],
  "session ends": ["session-expiry"],
  "server lost": ["failover", "quorum-failover", "leader-loss"],
  "clock jump": ["clock-jump", "quorum-clock-jump"],
  "host dies": ["host-dies"],
  "hung holder": ["hung-holder"],
};

const COST: Record<string, [scenario: string, read: (cost: Cost) => number | null | undefined]> = {
  "commands a lock": ["calm", (cost) => cost.commandsPerAcquisition],
  "locks a second": ["calm", (cost) => cost.acquisitionsPerSecond],
  "median wait, ms": ["calm", (cost) => cost.waitMs?.p50],
  "free after a death, ms": ["crash-on-acquire", (cost) => cost.recoveryMs],
};

export const COMPARED = {
  scenarios: [...Object.values(SAFETY).flat(), "crash-on-acquire"],
  timed: ["calm"],
};

function outcomeWords(results: readonly Result[]): string {
  if (results.length === 0) return "n/a";
  const sure = results.filter(({ reason }) => reason === undefined);
  const checks = sure.flatMap(({ findings }) => findings.map(({ check }) => check));
  if (checks.includes("lost-update")) return "OVERSOLD";
  if (sure.length < results.length) return "?";
  return checks.includes("overlap") ? "two inside" : (checks[0] ?? "held");
}

/** Two Markdown tables with a row for each lock: what broke it, and what it cost. */
export function comparisonTables(results: readonly Result[]): string {
  const locks = [...new Map(results.map((result) => [result.lock, result])).values()];
  const cell = (name: string, scenarios: string[]): Result[] =>
    results.filter(
      ({ lock, scenario, verdict }) =>
        lock === name && scenarios.includes(scenario ?? "") && verdict !== "not-applicable",
    );
  const safety = locks.map(({ lock, subject }) => [
    lock,
    SERVICES[subject.declaration.service].title,
    ...Object.values(SAFETY).map((scenarios) => outcomeWords(cell(lock, scenarios))),
  ]);
  const costs = locks.map(({ lock, claims }) => [
    lock,
    ...Object.values(COST).map(([scenario, read]) => {
      const cost = cell(lock, [scenario])[0]?.cost;
      const value = cost && read(cost);
      return value == null ? "n/a" : figure(value);
    }),
    claims,
  ]);
  return [
    table([["lock", "service", ...Object.keys(SAFETY)], ...safety]),
    table([["lock", ...Object.keys(COST), "what it tells"], ...costs]),
  ].join("\n\n");
}
