import fc from "fast-check";
import { CHECKS } from "../model/finding.js";
import type { Plan } from "../model/plan.js";
import type { Result } from "../model/report.js";
import { arbitraryPlan } from "./arbitraries.js";
import { evidenceFor, withoutShadowsOfBugs } from "./evidence.js";
import { inOrder, Meter } from "./pacing.js";
import type { Profile } from "./profile.js";
import { accepts, type Bench, type Budget, type Evidence, resultOf } from "./results.js";
import { planSize } from "./shrink.js";
import type { TrialSummary } from "./summary.js";
import { sweepPlans } from "./sweep.js";
import { type Group, Tally } from "./tally.js";

/** Bugs are hunted in plans with no design fault, since one would excuse them. This many plans in each batch map limits. */
const DESIGN_SHARE = 1 / 8;
/** Drawn together, whatever the engine's batches, so that a seed gives the same plans everywhere. */
const PLANS_PER_DRAW = 64;
const REAL_TRIALS = 60;

/** Fixed for a given lock, so that a run repeats: fewer for one that sends many commands, to stay within seconds. */
function defaultRandomTrials({ contendedCommands, nodes }: Profile): number {
  const cost = contendedCommands + 40 * nodes;
  return Math.min(2000, Math.max(PLANS_PER_DRAW, Math.round(20_000 / cost) * 10));
}

function* randomPlans({ profile, lock }: Bench, seed: number): Generator<Plan> {
  const everyday = arbitraryPlan(profile, lock.declaration, false);
  const design = arbitraryPlan(profile, lock.declaration, true);
  // Far apart for seeds that are close, so that two searches share no plans.
  const [first = 0] = fc.sample(fc.integer(), { seed, numRuns: 1, unbiased: true });
  const designs = PLANS_PER_DRAW * DESIGN_SHARE;
  for (let draw = first; ; draw += 2) {
    yield* fc.sample(everyday, { seed: draw, numRuns: PLANS_PER_DRAW - designs, unbiased: true });
    yield* fc.sample(design, { seed: draw + 1, numRuns: designs, unbiased: true });
  }
}

/** Hunts for bugs and maps limits: the sweep, then random plans. It goes on past the first finding, and shrinks one of each kind. */
export async function search(bench: Bench, budget: Budget): Promise<Result> {
  const { runner, lock, profile } = bench;
  if (profile.hopeless) return resultOf(bench, { scenario: null, trials: 0, findings: [], doubt: profile.hopeless });

  const canRun = (plan: Plan): boolean => runner.cannotRun(plan) === undefined;
  const sweep = sweepPlans(profile, lock.declaration, budget.seed).filter(canRun);
  const usual = runner.engine === "sim" ? sweep.length + defaultRandomTrials(profile) : REAL_TRIALS;
  const total = budget.trials ?? (budget.timeMs === undefined ? usual : Infinity);
  const tally = new Tally(sweep.length, profile.nodes);
  const plans = (function* (): Generator<Plan> {
    yield* sweep;
    for (const plan of randomPlans(bench, budget.seed)) if (canRun(plan)) yield plan;
  })();

  const meter = new Meter(total, budget.timeMs, budget.progress);
  function* batches(): Generator<() => Promise<[Plan[], TrialSummary[]]>> {
    for (let drawn = 0; drawn < total && (drawn === 0 || meter.hasTime); drawn += runner.batchSize) {
      const batch: Plan[] = Array.from({ length: Math.min(runner.batchSize, total - drawn) }, () => plans.next().value);
      yield async () => [batch, await runner.survey(lock, batch)];
    }
  }
  const decisive = (): Group[] =>
    budget.untilBug ? [...tally.groups.values()].filter(({ kind }) => kind.blame === "bug") : [];
  for await (const [batch, summaries] of inOrder(batches(), runner.parallelism)) {
    for (const [index, summary] of summaries.entries()) tally.add(batch[index] as Plan, summary);
    meter.advance(summaries.length);
    if (tally.problem !== undefined || decisive().length > 0) break;
  }

  const groups = decisive().length > 0 ? decisive() : await withoutShadowsOfBugs([...tally.groups.values()], bench);
  const shrunk = await evidenceFor(groups, bench);
  const findings = shrunk.filter((finding) => finding !== undefined).sort(byImportance);
  const unusedAccepts = lock.declaration.accept.filter((entry) => !findings.some((finding) => accepts(entry, finding)));
  const lost = groups.find((_, index) => !shrunk[index]);
  const doubt =
    tally.problem ??
    (lost && `A ${lost.kind.check} (${lost.kind.cause}) was seen, and not again when its plan was replayed.`);
  return {
    ...resultOf(bench, { scenario: null, trials: tally.trials, findings, doubt }),
    coverage: tally.coverage,
    ...(unusedAccepts.length > 0 && { unusedAccepts }),
  };
}

/** Bugs before limits, and the simplest story first. */
const byImportance = (first: Evidence, second: Evidence): number =>
  first.blame.localeCompare(second.blame) ||
  planSize(first.history.plan) - planSize(second.history.plan) ||
  first.cause.localeCompare(second.cause) ||
  CHECKS.indexOf(first.check) - CHECKS.indexOf(second.check);
