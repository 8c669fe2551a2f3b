import pLimit, { type LimitFunction } from "p-limit";
import pTimeout from "p-timeout";
import { judge } from "../judge/judge.js";
import { type CheckName, type FindingKind, isOfKind } from "../model/finding.js";
import type { History } from "../model/history.js";
import { sum } from "../model/numbers.js";
import type { Plan } from "../model/plan.js";
import type { Reruns } from "./reruns.js";
import { simplerPlans } from "./shrink.js";

/** A real trial takes seconds, so a search's findings share this much time to get smaller. */
const REAL_SHRINKING_MS = 20_000;

const BETWEEN_TWO_CALLS: CheckName[] = ["overlap", "lost-update", "foreign-release", "token-order", "unfair"];

/** No trial is spent on a plan that has lost the fault that is the cause, or the other party. */
function mayShow({ check, cause }: FindingKind, candidate: Plan, plan: Plan): boolean {
  const hasCause = ({ faults }: Plan): boolean => faults.some(({ kind }) => kind === cause);
  const calls = sum(candidate.clients.flatMap(({ tasks }) => tasks.map(({ rounds = 1 }) => rounds)));
  return hasCause(candidate) === hasCause(plan) && (calls > 1 || !BETWEEN_TWO_CALLS.includes(check));
}

/** Shrinks a search's findings on real servers: side by side, each plan run once, and only until the time is up. */
export class RealShrinker {
  private readonly trials = new Map<string, { history: Promise<History | undefined>; wanted: (() => boolean)[] }>();
  private readonly running: LimitFunction;
  private readonly endsAt: number;

  constructor(
    private readonly reruns: Reruns,
    timeMs = REAL_SHRINKING_MS,
  ) {
    this.running = pLimit(reruns.tested.runner.parallelism);
    this.endsAt = performance.now() + timeMs;
  }

  /** The history of the simplest plan that showed the finding. A real run may not repeat, so that may be `shown`. */
  async smallest(kind: FindingKind, shown: History): Promise<History> {
    // A simpler plan takes about as long, and one that cannot end in time would only hold up the others.
    if (performance.now() + shown.endTime > this.endsAt) return shown;
    const simpler = await this.firstSimpler(kind, shown.plan);
    return simpler ? this.smallest(kind, simpler) : shown;
  }

  private async firstSimpler(kind: FindingKind, plan: Plan): Promise<History | undefined> {
    let isOpen = true;
    const candidates = [...simplerPlans(plan)].filter((candidate) => mayShow(kind, candidate, plan));
    const tries = candidates.map(async (candidate) => {
      const history = await this.run(candidate, () => isOpen);
      const kinds = history ? judge(history, this.reruns.tested.lock.declaration).kinds : [];
      return kinds.some(isOfKind(kind)) ? history : Promise.reject();
    });
    // An error is no counterexample, and neither is a trial that ends too late.
    const first = Promise.any(tries);
    const milliseconds = Math.max(1, this.endsAt - performance.now());
    const found = await pTimeout(first, { milliseconds }).catch(() => undefined);
    isOpen = false;
    return found;
  }

  /** Gives nothing if nobody wants the trial any more when its turn comes. */
  private run(plan: Plan, isWanted: () => boolean): Promise<History | undefined> {
    const key = JSON.stringify(plan);
    const wanted: (() => boolean)[] = [];
    const start = (): Promise<History> | undefined => {
      if (performance.now() < this.endsAt && wanted.some((is) => is())) return this.reruns.run(plan);
      this.trials.delete(key);
      return undefined;
    };
    const trial = this.trials.get(key) ?? { history: this.running(start), wanted };
    this.trials.set(key, trial);
    trial.wanted.push(isWanted);
    return trial.history;
  }
}
