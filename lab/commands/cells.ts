import { calmErrorsIn, whyBroken } from "../judge/doubts.js";
import { judge } from "../judge/judge.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { type FindingKind, kindKey, type Outcome, outcomeOf } from "../model/finding.js";
import type { History } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import { type Evidence, NOT_REACHED, type Result } from "../model/report.js";
import { fewErrors } from "../model/verdict.js";
import { whyCannotRun } from "../runner/runner.js";
import type { Budget, TrialSeries } from "../search/budget.js";
import { located } from "../search/located.js";
import { Pace, sideBySide } from "../search/pacing.js";
import { resultOf } from "../search/result.js";
import { costOf, grantsIn } from "../trial/cost.js";
import { planDigestOf } from "./digest.js";

/** One plan against one lock, perhaps many times. */
export class Cell {
  /** Each different outcome that its trials had, and whether there was a doubt about it. */
  readonly outcomes = new Map<string, { outcome: Outcome & { grants: number }; isSure: boolean }>();
  private first: Pick<Result, "grants" | "cost"> | undefined;
  private readonly findings = new Map<string, Evidence>();
  /** The first trial that found nothing. */
  private clean: History | undefined;
  private kept: History | undefined;
  private trials = 0;
  private doubt: string | undefined;
  private broken: string | undefined;
  private errors: string[] = [];
  private readonly notApplicable: string | undefined;

  constructor(
    readonly tested: LockUnderTest,
    private readonly scenario: string | null,
    private readonly plan: Plan | { notApplicable: string },
  ) {
    this.doubt = tested.profile.hopeless;
    if (!this.doubt) this.notApplicable = "notApplicable" in plan ? plan.notApplicable : whyCannotRun(tested, plan);
  }

  get isRunnable(): boolean {
    return this.notApplicable === undefined && this.tested.profile.hopeless === undefined;
  }

  /** Whether it is still to have its first trial. */
  get isWaiting(): boolean {
    return this.isRunnable && this.trials === 0;
  }

  /** Whether the scenario fits the lock, but one of its faults cannot be made here. */
  get isBeyondEngine(): boolean {
    return this.notApplicable !== undefined && !("notApplicable" in this.plan);
  }

  /** Each round after the first has the next seed. */
  run(round: number): Promise<History> {
    const plan = this.plan as Plan;
    const { runner, lock } = this.tested;
    // A real trial takes seconds, and may not repeat, so it is traced at once.
    return runner[runner.engine === "sim" ? "run" : "trace"](lock, { ...plan, seed: plan.seed + round });
  }

  /** Says whether the trial showed anything that no earlier one did. */
  record(history: History): boolean {
    const known = this.outcomes.size + this.findings.size;
    const judgement = judge(history, this.tested.lock.declaration);
    const { trial, kinds, findings } = judgement;
    this.trials++;
    if (kinds.length === 0) this.clean ??= history;
    const doubt = judgement.doubt();
    this.broken ??= whyBroken(trial);
    this.errors = fewErrors([...this.errors, ...calmErrorsIn(trial)]);
    this.doubt ??= doubt;
    const seen = { outcome: { ...outcomeOf(kinds), grants: grantsIn(trial) }, isSure: doubt === undefined };
    this.outcomes.set(JSON.stringify(seen), seen);
    if (!history.problem) this.first ??= { grants: seen.outcome.grants, cost: costOf(trial) };
    const isNew = (kind: FindingKind): boolean => !this.findings.has(kindKey(kind));
    for (const finding of kinds.some(isNew) ? findings() : [])
      if (isNew(finding)) this.findings.set(kindKey(finding), { ...finding, history });
    return this.outcomes.size + this.findings.size > known;
  }

  async locate(): Promise<void> {
    for (const finding of await located(this.tested, [...this.findings.values()]))
      this.findings.set(kindKey(finding), finding);
  }

  /** Keeps the first trial that finds nothing, with its call sites. */
  async keep(): Promise<void> {
    const { runner, lock } = this.tested;
    if (this.clean) this.kept ??= runner.engine === "sim" ? await runner.trace(lock, this.clean.plan) : this.clean;
  }

  result(): Result {
    const { scenario, trials, notApplicable, errors, broken } = this;
    const doubt = this.isWaiting ? NOT_REACHED : this.doubt;
    const result = resultOf(this.tested, {
      scenario,
      trials,
      doubt,
      errors,
      broken,
      findings: [...this.findings.values()],
    });
    return notApplicable === undefined
      ? {
          ...result,
          ...this.first,
          ...("clients" in this.plan && { planDigest: planDigestOf(this.plan) }),
          ...(this.kept && { keptHistory: this.kept }),
        }
      : { ...result, verdict: "not-applicable", reason: notApplicable };
  }
}

/** Runs every cell once, or as often as the budget says. */
async function runCells(stage: string, all: readonly Cell[], budget: Budget): Promise<void> {
  const { trials, timeMs, signal, events } = budget;
  const cells = all.filter((cell) => cell.isRunnable);
  const total = cells.length && cells.length * (trials ?? (timeMs === undefined ? 1 : Infinity));
  const pace = new Pace(stage, total, budget);
  function* jobs(): Generator<() => Promise<[Cell, History]>> {
    // However short the time, each cell runs once.
    for (let job = 0; job < total && (job < cells.length || pace.hasTime); job++) {
      const cell = cells[job % cells.length] as Cell;
      yield async () => [cell, await cell.run(Math.floor(job / cells.length))];
    }
  }
  const runners = [...new Set(cells.map(({ tested }) => tested.runner))];
  for await (const [cell, history] of sideBySide(jobs(), runners)) {
    signal?.throwIfAborted();
    if (cell.record(history)) {
      // A trace slows its worker's later trials, so only a soak, which reports as it goes, has it now.
      if (budget.isSoak) await cell.locate();
      events?.emit("news");
    }
    if (budget.keepHistory) await cell.keep();
    pace.advance(1);
  }
  await Promise.all(cells.map((cell) => cell.locate()));
}

export function seriesOf(stage: string, cells: readonly Cell[], budget: Budget, results: () => Result[]): TrialSeries {
  return { run: () => runCells(stage, cells, budget).then(results), soFar: async () => results() };
}
