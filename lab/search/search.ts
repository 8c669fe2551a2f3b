import type { LockUnderTest } from "../learn/lock-under-test.js";
import type { Result } from "../model/report.js";
import { shareOf, WHOLE } from "../model/shard.js";
import { count } from "../model/words.js";
import type { TrialSummary } from "../runner/summary.js";
import type { Budget, TrialSeries } from "./budget.js";
import { Pace, sideBySide } from "./pacing.js";
import { type PlacedPlan, type SearchPlans, searchPlans } from "./plans.js";
import { Reruns } from "./reruns.js";
import { resultOf } from "./result.js";
import { finalResult, resultSoFar, type SearchState } from "./search-result.js";
import { ShrunkFindings } from "./shrunk-findings.js";
import { Tally } from "./tally.js";

/** By this share of its plans, a search has seen nearly all that it will. */
const EARLY_SHRINKING = 0.7;

/** Hunts for bugs and maps limits: the sweep, then random plans. It goes on past the first finding, and shrinks one of each kind. */
export async function searchOf(tested: LockUnderTest, budget: Budget): Promise<TrialSeries> {
  const plans = await searchPlans(tested, budget);
  const total = shareOf(budget.shard ?? WHOLE, plans.trials);
  const doubt = tested.profile.hopeless;
  if (!doubt && total > 0) {
    const reruns = new Reruns(tested);
    const tally = new Tally(plans.sweepSize, tested.profile, tested.long?.profile.ttlMs);
    const state = { tested, budget, tally, reruns, shrunk: new ShrunkFindings(reruns) };
    return { run: async () => [await run(state, plans, total)], soFar: async () => [await resultSoFar(state, total)] };
  }
  const nothing = resultOf(tested, { scenario: null, trials: 0, findings: [], doubt });
  const reason = `The search has ${count(plans.trials, "trial")}, and none falls to this shard.`;
  return { run: async () => [doubt ? nothing : { ...nothing, verdict: "not-applicable", reason }] };
}

export const search = async (tested: LockUnderTest, budget: Budget): Promise<Result> =>
  (await (await searchOf(tested, budget)).run())[0] as Result;

async function run(state: SearchState, plans: SearchPlans, total: number): Promise<Result> {
  const { tested, budget, tally, reruns, shrunk } = state;
  const { runner, lock } = tested;
  const { signal, events } = budget;
  // An earlier run's report must not stand for this one.
  events?.emit("news");
  const pace = new Pace("searching", total, budget);
  let [drawn, kindsShrunk] = [0, 0];
  const isSettled = (): boolean =>
    (tally.problem ?? reruns.failure) !== undefined || (budget.untilBug === true && tally.hasBug);
  const hasMore = (): boolean => drawn < total && (drawn === 0 || pace.hasTime) && !isSettled();
  // A soak lets its trials run out when it has a new kind of finding, and shrinks that before it goes on.
  const hasNews = (): boolean => budget.isSoak === true && tally.groups.size > kindsShrunk;
  function* batches(): Generator<() => Promise<[PlacedPlan[], TrialSummary[]]>> {
    while (hasMore() && !hasNews()) {
      // Small at first, since most findings come in the first few plans.
      const length = Math.min(runner.batchSize, 1 + Math.floor(drawn / 8), total - drawn);
      const batch = Array.from({ length }, () => plans.own.next().value);
      drawn += batch.length;
      const bare = batch.map(([plan]) => plan);
      yield async () => [batch, await runner.summarise(lock, bare)];
    }
  }
  for (;;) {
    for await (const [batch, summaries] of sideBySide(batches(), [runner])) {
      signal?.throwIfAborted();
      const known = tally.groups.size;
      for (const [index, summary] of summaries.entries()) tally.add(...(batch[index] as PlacedPlan), summary);
      pace.advance(summaries.length);
      // On real servers the shrinking is many seconds away.
      if (tally.groups.size > known && !shrunk.canRepeat) events?.emit("news");
      if (isSettled()) break;
      // That takes real trials too, which can run beside the last of the search's.
      if (!shrunk.canRepeat && !budget.isSoak && drawn >= EARLY_SHRINKING * total)
        shrunk.begin([...tally.groups.values()]);
    }
    if (!hasMore()) return finalResult(state);
    await pace.aside(shrunk.shrink([...tally.groups.values()].slice(kindsShrunk)));
    kindsShrunk = tally.groups.size;
    signal?.throwIfAborted();
    events?.emit("news");
  }
}
