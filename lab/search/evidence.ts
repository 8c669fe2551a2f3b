import { judge } from "../judge/judge.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { type FindingKind, kindKey } from "../model/finding.js";
import type { History } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import { RealShrinker } from "./real-shrink.js";
import type { Evidence } from "./result.js";
import { shrink, simplerPlans } from "./shrink.js";
import type { Group } from "./tally.js";

/** A plan that shows its finding on this many other seeds does not owe it to luck, and so replays on real servers. */
const OTHER_SEEDS = 3;
/** Seeds to try for one on which nothing simpler happens to show the finding too. */
const SEED_CHOICES = 6;

const reseeded = (plan: Plan, by: number): Plan => ({ ...plan, seed: plan.seed + by * 1_000_003 });

const isOf =
  (kind: FindingKind) =>
  (found: FindingKind): boolean =>
    kindKey(found) === kindKey(kind);

/** Asks plans whether they show one kind of finding. */
class Witness {
  constructor(
    private readonly kind: FindingKind,
    private readonly tested: LockUnderTest,
  ) {}

  readonly shows = async (plan: Plan): Promise<boolean> =>
    (await this.tested.runner.survey(this.tested.lock, [plan])).some(({ kinds }) => kinds.some(isOf(this.kind)));

  readonly showsReliably = async (plan: Plan): Promise<boolean> => {
    for (let other = 0; other <= OTHER_SEEDS; other++) if (!(await this.shows(reseeded(plan, other)))) return false;
    return true;
  };
}

async function firstThat<Item>(
  items: Iterable<Item>,
  test: (item: Item) => Promise<boolean>,
): Promise<Item | undefined> {
  for (const item of items) if (await test(item)) return item;
  return undefined;
}

/** Minimal on its own seed, and if possible not dependent on it. */
async function minimalPlan(plans: Group["plans"], witness: Witness): Promise<Plan> {
  const reliable = await firstThat(plans, witness.showsReliably);
  if (!reliable) return shrink(plans[0], witness.shows);
  const small = await shrink(reliable, witness.showsReliably);
  const isMinimal = async (plan: Plan): Promise<boolean> =>
    (await firstThat(simplerPlans(plan), witness.shows)) === undefined && witness.shows(plan);
  const seeded = Array.from({ length: SEED_CHOICES }, (_, other) => reseeded(small, other));
  return (await firstThat(seeded, isMinimal)) ?? shrink(small, witness.shows);
}

/** Each group's finding as its shrunk plan shows it, unless a simulated one never shows again. */
export function evidenceFor(groups: Group[], tested: LockUnderTest): Promise<(Evidence | undefined)[]> {
  const { runner, lock } = tested;
  const real = new RealShrinker(tested);
  const smallest = async ({ kind, plans, shown }: Group): Promise<History> =>
    shown ? real.smallest(kind, shown) : runner.run(lock, await minimalPlan(plans, new Witness(kind, tested)));
  const evidenceOf = async (group: Group): Promise<Evidence | undefined> => {
    const history = await smallest(group);
    const finding = judge(history, lock.declaration).findings().find(isOf(group.kind));
    return finding && { ...finding, history, occurrences: group.occurrences };
  };
  return Promise.all(groups.map(evidenceOf));
}
