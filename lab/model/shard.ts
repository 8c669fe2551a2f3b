import type { FailOn, FindingKind } from "./finding.js";
import type { Declaration } from "./lock.js";

export const MAX_SHARDS = 1024;

/** One of `count` parts of a run. `index` counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

export const WHOLE: Shard = { index: 1, count: 1 };

/** What a shard's report says of the run that it is part of, so that a merge can tell that its parts belong together. */
export interface ShardRecord extends Shard {
  failOn?: FailOn | undefined;
  /** The other flags that shape results, by name, where they were given. */
  flags: Record<string, string>;
  /** Digests of the locks' code, of the scenarios and of the names and addresses in `--env`. */
  digests: Record<"locks" | "scenarios" | "env", string>;
  /** All of the run's, also those that this shard did not run. */
  locks: Declaration[];
}

/** What a search saw of one kind of finding, whether it reports that kind or not. */
export interface Sighting extends FindingKind {
  occurrences: number;
  /** Of the best plan that showed it. The lowest is the best, in any shard. */
  rank: number[];
  /** Whether that plan, without its design fault, shows the same check as a bug. */
  hidesBug: boolean;
}

export const byRank = (first: { rank: number[] }, second: { rank: number[] }): number =>
  first.rank.map((value, place) => value - (second.rank[place] ?? 0)).find(Boolean) ?? 0;

/** Work is dealt out in turn, like cards. `place` counts from 0. */
export const isDealtTo = ({ index, count }: Shard, place: number): boolean => place % count === index - 1;

export const shareOf = ({ index, count }: Shard, total: number): number => Math.ceil((total - index + 1) / count) || 0;

/** A suite's cells, row by row. A shard gets whole rows, or whole columns if those are more, and so has a matrix too. */
export function cellsOf<Row, Column>(
  shard: Shard,
  rows: readonly Row[],
  columns: readonly Column[],
): { row: Row; column: Column; place: number }[] {
  return rows.flatMap((row, y) =>
    columns.flatMap((column, x) =>
      isDealtTo(shard, rows.length >= columns.length ? y : x) ? [{ row, column, place: y * columns.length + x }] : [],
    ),
  );
}

export const shardWords = ({ index, count }: Shard): string => `${index}/${count}`;
