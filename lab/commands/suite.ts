import { isDeepStrictEqual } from "node:util";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import type { Expectation, Outcome } from "../model/finding.js";
import type { Result } from "../model/report.js";
import { isFor, type Scenario } from "../model/scenario.js";
import { cellsOf, WHOLE } from "../model/shard.js";
import { verdictOf } from "../model/verdict.js";
import type { Budget, TrialSeries } from "../search/budget.js";
import { Cell, seriesOf } from "./cells.js";
import { scenarioPlan } from "./scenario-plans.js";

/** Every lock in every scenario, against what is expected of it. */
export function suiteOf(
  testedLocks: readonly LockUnderTest[],
  scenarios: readonly Scenario[],
  budget: Budget,
): TrialSeries {
  const cells = cellsOf(budget.shard ?? WHOLE, scenarios, testedLocks).map(({ row: scenario, column: usual }) => {
    const { tested, plan } = scenarioPlan(scenario, usual, budget.seed);
    return { cell: new Cell(tested, scenario.name, plan), expected: expectationOf(scenario, usual) };
  });
  const results = (): Result[] => cells.map(({ cell, expected }) => against(expected, cell));
  return seriesOf(
    "running",
    cells.map(({ cell }) => cell),
    budget,
    results,
  );
}

function against(expected: Expectation | undefined, cell: Cell): Result {
  const result = cell.result();
  if (expected === undefined || cell.isBeyondEngine || cell.isWaiting) return result;
  if (expected === "not-applicable" || result.verdict === "not-applicable")
    return { ...result, expected, asExpected: result.verdict === expected };
  const surprises = [...cell.outcomes.values()].filter(({ outcome }) => !meets(outcome, expected));
  // A doubt about one trial does not excuse a surprise in another.
  const { reason: _, ...undoubted } = result;
  const asExpected = result.verdict !== "inconclusive" && surprises.length === 0;
  if (!surprises.some(({ isSure }) => isSure)) return { ...result, expected, asExpected };
  return { ...undoubted, ...verdictOf(result.findings, undefined), expected, asExpected };
}

function meets(
  { grants, ...checks }: Outcome & { grants: number },
  { grants: wanted = grants, ...expected }: Exclude<Expectation, string>,
): boolean {
  return grants === wanted && isDeepStrictEqual(checks, expected);
}

const entryOf = <Value>(record: Record<string, Value>, key: string): Value | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

function expectationOf(scenario: Scenario, { lock, profile }: LockUnderTest): Expectation | undefined {
  if (!isFor(scenario, profile.service)) return undefined;
  const { name, expected = {} } = scenario;
  const { declaration, file, exec } = lock;
  // A user's lock may share its name with a reference lock, and nothing else.
  const usual =
    entryOf(declaration.expected, name) ??
    ((file ?? exec) === undefined ? entryOf(expected, declaration.name) : undefined);
  // An outcome is expected of the lock as it is usually deployed.
  if (profile.deployment !== declaration.deployments[0]) return undefined;
  if (!profile.guard || typeof usual !== "object") return usual;
  const { "lost-update": _, ...guarded } = usual;
  return guarded;
}
