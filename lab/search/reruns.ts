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

  /** A simulated plan always shows the same, and shrinking meets many plans more than once. */
  private readonly known = new Map<string, Promise<FindingKind[]>>();

  constructor(readonly tested: LockUnderTest) {}

  /** With its trace. */
  async run(plan: Plan): Promise<History> {
    return this.noted(await this.tested.runner.trace(this.tested.lock, plan));
  }

  kindsIn(plan: Plan): Promise<FindingKind[]> {
    const key = JSON.stringify(plan);
    const kinds = this.known.get(key) ?? this.summarise(plan);
    if (this.tested.runner.engine === "sim") this.known.set(key, kinds);
    return kinds;
  }

  evidenceIn(history: History, kind: FindingKind): Evidence | undefined {
    const finding = judge(history, this.tested.lock.declaration).findings().find(isOfKind(kind));
    return finding && { ...finding, history };
  }

  private async summarise(plan: Plan): Promise<FindingKind[]> {
    const summaries = await this.tested.runner.summarise(this.tested.lock, [plan]);
    return summaries.flatMap((summary) => this.noted(summary).kinds);
  }

  private noted<Trial extends { problem?: Problem | undefined }>(trial: Trial): Trial {
    if (trial.problem?.kind === "harness") this.failure ??= trial.problem.message;
    return trial;
  }
}
