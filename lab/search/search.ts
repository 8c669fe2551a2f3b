import fc from "fast-check";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { durationOf, type Fault } from "../model/faults.js";
import type { Plan } from "../model/plan.js";
import { type Profile, trialCost } from "../model/profile.js";
import type { Result } from "../model/report.js";
import { isDealtTo, type Shard, shareOf, WHOLE } from "../model/shard.js";
import { count } from "../model/words.js";
import type { Runner } from "../runner/lab.js";
import { inOrder, Meter } from "../runner/pacing.js";
import type { TrialSummary } from "../runner/summary.js";
import type { WorkloadPlans } from "../workload/contract.js";
import { workloadOf } from "../workload/workloads.js";
import type { Budget } from "./budget.js";
import { resultOf } from "./result.js";
import { finalResult, resultSoFar } from "./search-result.js";
import { ShrunkFindings } from "./shrunk-findings.js";
import { Tally } from "./tally.js";

/** Bugs are hunted in plans with no design fault, since one would excuse them. This many plans in each batch map limits. */
const DESIGN_SHARE = 1 / 8;
const LONG_TTL_SHARE = 1 / 16;
/** Drawn together, whatever the engine's batches, so that a seed gives the same plans everywhere. */
const PLANS_PER_DRAW = 64;
const REAL_TRIALS = 60;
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

type Placed = [plan: Plan, place: number];

/** Every shard draws the same plans, and keeps its own. */
function* dealtTo(shard: Shard, plans: Iterable<Plan>): Generator<Placed> {
  let place = 0;
  for (const plan of plans) {
    if (isDealtTo(shard, place)) yield [plan, place];
    place++;
  }
}

/** To a shrinker, a trial whose worker or server died is one more that showed nothing. The search must hear of it. */
function tellingOfFailures(runner: Runner, tally: Tally): Runner {
  const told = <Outcome extends Pick<TrialSummary, "problem">>(outcome: Outcome): Outcome => {
    if (outcome.problem?.kind === "harness") tally.problem ??= outcome.problem.message;
    return outcome;
  };
  return {
    ...runner,
    run: async (lock, plan) => told(await runner.run(lock, plan)),
    survey: async (lock, plans) => (await runner.survey(lock, plans)).map(told),
  };
}

/** Hunts for bugs and maps limits: the sweep, then random plans. It goes on past the first finding, and shrinks one of each kind. */
export async function search(tested: LockUnderTest, budget: Budget): Promise<Result> {
  const { runner, lock, profile } = tested;
  const { shard = WHOLE, watch } = budget;
  const nothing = { scenario: null, trials: 0, findings: [] };
  if (profile.hopeless) return resultOf(tested, { ...nothing, doubt: profile.hopeless });

  const canRun = (plan: Plan): boolean => runner.cannotRun(plan) === undefined;
  const source = await workloadOf(profile).plans();
  const sweep = source.sweep(profile, lock.declaration, budget.seed, tested.long).filter(canRun);
  const usual = runner.engine === "sim" ? sweep.length + defaultRandomTrials(profile) : REAL_TRIALS;
  const inAll = budget.trials ?? (budget.timeMs === undefined ? usual : Infinity);
  const total = shareOf(shard, inAll);
  if (total === 0) {
    const reason = `The search has ${count(inAll, "trial")}, and none falls to this shard.`;
    return { ...resultOf(tested, nothing), verdict: "not-applicable", reason };
  }
  function* everyPlan(): Generator<Plan> {
    yield* sweep.map(withBoundedOutages);
    for (const plan of randomPlans(source, tested, budget.seed)) if (canRun(plan)) yield withBoundedOutages(plan);
  }
  const plans = dealtTo(shard, everyPlan());
  const tally = new Tally(sweep.length, profile);
  const aside = { ...tested, runner: tellingOfFailures(runner, tally) };
  const shrunk = new ShrunkFindings(aside);
  const state = { tested: aside, budget, tally, shrunk };
  watch?.follow(async () => [await resultSoFar(state, total)]);
  // An earlier run's report must not stand for this one.
  watch?.found?.();

  const meter = new Meter(total, budget.timeMs, budget.progress);
  let [drawn, kindsShrunk] = [0, 0];
  const isSettled = (): boolean => tally.problem !== undefined || (budget.untilBug === true && tally.hasBug);
  const hasMore = (): boolean => drawn < total && (drawn === 0 || meter.hasTime) && !isSettled();
  // A soak lets its trials run out when it has a new kind of finding, and shrinks that before it goes on.
  const hasNews = (): boolean => watch?.found !== undefined && tally.groups.size > kindsShrunk;
  function* batches(): Generator<() => Promise<[Placed[], TrialSummary[]]>> {
    while (hasMore() && !hasNews()) {
      // Small at first, since most findings come in the first few plans.
      const length = Math.min(runner.batchSize, 1 + Math.floor(drawn / 8), total - drawn);
      const batch = Array.from({ length }, (): Placed => plans.next().value);
      drawn += batch.length;
      const bare = batch.map(([plan]) => plan);
      yield async () => [batch, await runner.survey(lock, bare)];
    }
  }
  for (;;) {
    for await (const [batch, summaries] of inOrder(batches(), runner.parallelism)) {
      watch?.signal.throwIfAborted();
      const known = tally.groups.size;
      for (const [index, summary] of summaries.entries()) tally.add(...(batch[index] as Placed), summary);
      meter.advance(summaries.length);
      // On real servers the shrinking is many seconds away.
      if (tally.groups.size > known && !shrunk.canRepeat) watch?.found?.();
      if (isSettled()) break;
    }
    if (!hasMore()) return finalResult(state);
    await meter.aside(shrunk.shrink([...tally.groups.values()].slice(kindsShrunk)));
    kindsShrunk = tally.groups.size;
    watch?.signal.throwIfAborted();
    watch?.found?.();
  }
}
