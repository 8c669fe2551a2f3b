import { judge } from "../../judge/judge.js";
import type { LockUnderTest } from "../../learn/lock-under-test.js";
import type { Finding } from "../../model/finding.js";
import { excessOf } from "../../model/limits.js";
import { range } from "../../model/numbers.js";
import type { Plan } from "../../model/plan.js";
import { planBase } from "../../model/profile.js";
import type { Evidence } from "../../model/report.js";
import { client } from "../../model/verbs.js";
import { isUnacceptedBug } from "../../model/verdict.js";
import { whyCannotRun } from "../../runner/runner.js";
import type { Budget } from "../budget.js";
import { worstMoments } from "../worst-moments.js";
import { type Conditions, expectedPlans } from "./plans.js";

/** How a lock fared at one TTL. It held if there is neither a failure nor a doubt. */
export interface Attempt {
  tested: LockUnderTest;
  trials: number;
  refused: number;
  failure?: string | undefined;
  doubt?: string | undefined;
  /** What went wrong, bugs first. */
  findings: Evidence[];
}

export async function attemptPlans(tested: LockUnderTest, plans: Plan[]): Promise<Attempt> {
  const { runner, lock } = tested;
  const excess = plans.map(excessOf).find(Boolean);
  const obstacle = excess
    ? `A trial would be too large: ${excess}.`
    : plans.map((plan) => whyCannotRun(tested, plan)).find(Boolean);
  if (obstacle) return { tested, trials: 0, refused: 0, doubt: obstacle, findings: [] };
  const isHarm = (finding: Finding): boolean =>
    ["overlap", "lost-update"].includes(finding.check) || isUnacceptedBug(finding, lock.declaration.accept);
  const trials = await Promise.all(
    plans.map(async (plan) => {
      const history = await runner.run(lock, plan);
      const { trial, findings, unsettled } = judge(history, lock.declaration);
      return {
        stay: trial.stays.find(({ client }) => client === "A"),
        doubt: history.problem?.message ?? unsettled(),
        findings: findings()
          .filter(isHarm)
          .map((finding) => ({ ...finding, history })),
      };
    }),
  );
  const findings = trials
    .flatMap(({ findings }) => findings)
    .sort((first, second) => Number(second.blame === "bug") - Number(first.blame === "bug"));
  // A lock that stops its holder in time is safe, but a TTL at which it has to is too short.
  const isStopped = trials.some(({ stay, doubt }) => !doubt && stay && stay.exit?.how !== "done");
  return {
    tested,
    trials: trials.length,
    refused: trials.filter(({ stay }) => !stay).length,
    failure: findings[0]?.summary ?? (isStopped ? "A was stopped before its work was done." : undefined),
    doubt: trials.find(({ doubt }) => doubt)?.doubt,
    findings,
  };
}

/** Runs the lock under the expected faults, alone and together. */
export async function attempt(tested: LockUnderTest, conditions: Conditions, budget: Budget): Promise<Attempt> {
  const { runner, lock, profile } = tested;
  const flaw = profile.hopeless ?? profile.broken;
  if (flaw) return { tested, trials: 0, refused: 0, findings: [], [profile.problem ? "doubt" : "failure"]: flaw };
  const { holdMs } = conditions;
  const alone = { ...planBase(profile, budget.seed), clients: [client("A", { holdMs })], faults: [] };
  const worst = worstMoments(await runner.run(lock, alone), holdMs);
  const plans = range(budget.trials ?? 1).flatMap((round) =>
    expectedPlans(profile, conditions, worst, budget.seed + round),
  );
  return attemptPlans(tested, plans);
}
