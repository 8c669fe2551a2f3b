import { judge } from "../judge/judge.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { type FindingKind, isOfKind } from "../model/finding.js";
import type { History, Problem } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import type { Evidence } from "../model/report.js";

/** The trials that a search runs beside its own plans, to shrink and to explain what those showed. */
export class Reruns {
  /** To a shrinker, a trial whose worker or server died is one more that showed nothing. The search must hear of it. */
  failure: string | undefined;

  constructor(readonly tested: LockUnderTest) {}

  /** With its trace. */
  async run(plan: Plan): Promise<History> {
    return this.noted(await this.tested.runner.trace(this.tested.lock, plan));
  }

  async kindsIn(plan: Plan): Promise<FindingKind[]> {
    const summaries = await this.tested.runner.summarise(this.tested.lock, [plan]);
    return summaries.flatMap((summary) => this.noted(summary).kinds);
  }

  evidenceIn(history: History, kind: FindingKind): Evidence | undefined {
    const finding = judge(history, this.tested.lock.declaration).findings().find(isOfKind(kind));
    return finding && { ...finding, history };
  }

  private noted<Trial extends { problem?: Problem | undefined }>(trial: Trial): Trial {
    if (trial.problem?.kind === "harness") this.failure ??= trial.problem.message;
    return trial;
  }
}
