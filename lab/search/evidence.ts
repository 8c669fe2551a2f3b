import { isOfKind } from "../model/finding.js";
import type { History } from "../model/history.js";
import { range } from "../model/numbers.js";
import type { Plan } from "../model/plan.js";
import type { Evidence } from "../model/report.js";
import { located } from "./located.js";
import { RealShrinker } from "./real-shrink.js";
import type { Reruns } from "./reruns.js";
import { shrink, simplerPlans } from "./shrink.js";
import type { FindingGroup } from "./tally.js";

/** A plan that shows its finding on this many other seeds does not owe it to luck, and so replays on real servers. */
const OTHER_SEEDS = 3;
/** Seeds to try for one on which nothing simpler happens to show the finding too. */
const SEED_CHOICES = 6;

const reseeded = (plan: Plan, by: number): Plan => ({ ...plan, seed: plan.seed + by * 1_000_003 });

async function firstThat<Item>(
  items: Iterable<Item>,
  test: (item: Item) => Promise<boolean>,
): Promise<Item | undefined> {
  for (const item of items) if (await test(item)) return item;
  return undefined;
}

/** Minimal on its own seed, and if possible not dependent on it. */
async function minimalPlan({ kind, plans }: FindingGroup, reruns: Reruns): Promise<Plan> {
  const shows = async (plan: Plan): Promise<boolean> => (await reruns.kindsIn(plan)).some(isOfKind(kind));
  const showsReliably = async (plan: Plan): Promise<boolean> => {
    for (let other = 0; other <= OTHER_SEEDS; other++) if (!(await shows(reseeded(plan, other)))) return false;
    return true;
  };
  const reliable = await firstThat(plans, showsReliably);
  if (!reliable) return shrink(plans[0], shows);
  const small = await shrink(reliable, showsReliably);
  const isMinimal = async (plan: Plan): Promise<boolean> =>
    (await firstThat(simplerPlans(plan), shows)) === undefined && shows(plan);
  const seeded = range(SEED_CHOICES).map((other) => reseeded(small, other));
  return (await firstThat(seeded, isMinimal)) ?? shrink(small, shows);
}

/** Each group's finding as its shrunk plan shows it, unless a simulated one never shows again. */
export async function evidenceFor(groups: FindingGroup[], reruns: Reruns): Promise<(Evidence | undefined)[]> {
  const real = new RealShrinker(reruns);
  const smallest = async (group: FindingGroup): Promise<History> => {
    if (!group.shown) return reruns.run(await minimalPlan(group, reruns));
    // A limit is not for mending, and the sweep's plans are small already.
    return group.kind.blame === "bug" ? real.smallest(group.kind, group.shown) : group.shown;
  };
  const found = await Promise.all(groups.map(async (group) => reruns.evidenceIn(await smallest(group), group.kind)));
  const placed = await located(
    reruns.tested,
    found.flatMap((evidence) => evidence ?? []),
  );
  return groups.map(({ kind }) => placed.find(isOfKind(kind)));
}
