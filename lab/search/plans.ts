import fc from "fast-check";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { durationOf, type Fault } from "../model/faults.js";
import type { Plan } from "../model/plan.js";
import { type Profile, trialCost } from "../model/profile.js";
import { isDealtTo, type Shard, WHOLE } from "../model/shard.js";
import { whyCannotRun } from "../runner/runner.js";
import type { WorkloadPlans } from "../workload/contract.js";
import { workloadOf } from "../workload/workloads.js";
import type { Budget } from "./budget.js";

/** Bugs are hunted in plans with no design fault, since one would excuse them. This many plans in each batch map limits. */
const DESIGN_SHARE = 1 / 8;
const LONG_TTL_SHARE = 1 / 16;
/** Drawn together, whatever the engine's batches, so that a seed gives the same plans everywhere. */
const PLANS_PER_DRAW = 64;
const LONGEST_OUTAGE_MS = 600_000;

/** Fixed for a given lock, so that a run repeats: fewer for one that sends many commands, to stay within seconds. */
function defaultRandomTrials(profile: Profile): number {
  return Math.min(2000, Math.max(PLANS_PER_DRAW, Math.round(20_000 / trialCost(profile)) * 10));
}

function* randomPlans(
  { random }: WorkloadPlans,
  { profile, lock, long }: LockUnderTest,
  seed: number,
): Generator<Plan> {
  const everyday = random(profile, lock.declaration, false);
  const design = random(profile, lock.declaration, true);
  const lengthy = long?.breadth === "all" ? random(long.profile, lock.declaration, false) : everyday;
  // Far apart for seeds that are close, so that two searches share no plans.
  const [first = 0] = fc.sample(fc.integer(), { seed, numRuns: 1, unbiased: true });
  const [designs, longs] = [PLANS_PER_DRAW * DESIGN_SHARE, PLANS_PER_DRAW * LONG_TTL_SHARE];
  for (let draw = first; ; draw += 3) {
    yield* fc.sample(everyday, { seed: draw, numRuns: PLANS_PER_DRAW - designs - longs, unbiased: true });
    yield* fc.sample(design, { seed: draw + 1, numRuns: designs, unbiased: true });
    yield* fc.sample(lengthy, { seed: draw + 2, numRuns: longs, unbiased: true });
  }
}

/** A client reconnects every few seconds, so an outage as long as a lease of days would be all that a trial did. */
function withBoundedOutages(plan: Plan): Plan {
  const isEndless = (fault: Fault): boolean =>
    ["server-down", "server-error", "reset"].includes(fault.kind) && durationOf(fault) > LONGEST_OUTAGE_MS;
  if (!plan.faults.some(isEndless)) return plan;
  return {
    ...plan,
    faults: plan.faults.map((fault) => (isEndless(fault) ? ({ ...fault, forMs: LONGEST_OUTAGE_MS } as Fault) : fault)),
  };
}

export type PlacedPlan = [plan: Plan, place: number];

/** Every shard draws the same plans, and keeps its own. */
function* dealtTo(shard: Shard, plans: Iterable<Plan>): Generator<PlacedPlan> {
  let place = 0;
  for (const plan of plans) {
    if (isDealtTo(shard, place)) yield [plan, place];
    place++;
  }
}

/** A search's plans in order: the sweep, and then random ones without end. */
export interface SearchPlans {
  sweepSize: number;
  /** How many of them the whole search runs, in all its shards. */
  trials: number;
  /** Those of this shard. */
  own: Iterator<PlacedPlan, PlacedPlan>;
}

export async function searchPlans(tested: LockUnderTest, budget: Budget): Promise<SearchPlans> {
  const { runner, lock, profile, long } = tested;
  const { seed, shard = WHOLE } = budget;
  const workload = await workloadOf(profile).plans();
  const canRun = (plan: Plan): boolean => whyCannotRun(tested, plan) === undefined;
  const sweep = profile.hopeless ? [] : workload.sweep(profile, lock.declaration, seed, long).filter(canRun);
  const usual = sweep.length + (runner.engine === "sim" ? defaultRandomTrials(profile) : 0);
  function* everyPlan(): Generator<Plan> {
    yield* sweep.map(withBoundedOutages);
    for (const plan of randomPlans(workload, tested, seed)) if (canRun(plan)) yield withBoundedOutages(plan);
  }
  const trials = budget.trials ?? (budget.timeMs === undefined ? usual : Infinity);
  return { sweepSize: sweep.length, trials, own: dealtTo(shard, everyPlan()) };
}
