import { isDesignFault } from "../../../model/fault-kinds.js";
import type { Plan } from "../../../model/plan.js";

/** After this many ranked plans, one of the others has a turn. */
const RANKED_IN_A_ROW = 3;

/** Takes from every part of every family in turn. */
export function interleaved<Item>(families: Item[][]): Item[] {
  const GOLDEN = 0.618033988749895;
  const ranked = families.flatMap((family) =>
    family.map((item, index) => ({ item, rank: ((index * GOLDEN) % 1) * Math.min(family.length, 100) })),
  );
  return ranked.sort((first, second) => first.rank - second.rank).map(({ item }) => item);
}

/** A plan of the sweep, with its kind and the number of its family. */
export interface SweepEntry {
  plan: Plan;
  kind: string;
  family: number;
  /** It comes first, whatever is measured. */
  isPlainest: boolean;
}

/** Each way of making a design fault may show a limit of its own, at whatever moment. */
const traitsOf = ({ family, plan }: SweepEntry): (number | string)[] => [
  family,
  ...plan.faults.map(({ when: _, ...fault }) => (isDesignFault(fault.kind) ? JSON.stringify(fault) : fault.kind)),
];

/**
 * One plan of each kind in `ranking`, in that order, with the others between and after them. A ranking knows only what
 * the simulator has measured, so the others begin with each family and each fault that it leaves out.
 */
export function likeliestFirst<Entry extends SweepEntry>(entries: Entry[], ranking: readonly string[]): Entry[] {
  const firstOfKind = (wanted: string): Entry | [] => entries.find(({ kind }) => kind === wanted) ?? [];
  const ranked = [...new Set([...entries.filter(({ isPlainest }) => isPlainest), ...ranking.flatMap(firstOfKind)])];
  const tried = new Set(ranked.flatMap(traitsOf));
  const others = entries
    .filter((entry) => !ranked.includes(entry))
    .map((entry) => {
      const known = tried.size;
      for (const trait of traitsOf(entry)) tried.add(trait);
      return { entry, news: tried.size - known };
    })
    .sort((first, second) => second.news - first.news)
    .map(({ entry }) => entry);
  const turns = ranked.flatMap((entry, index) => [entry, ...others.splice(0, (index + 1) % RANKED_IN_A_ROW ? 0 : 1)]);
  return [...turns, ...others];
}
