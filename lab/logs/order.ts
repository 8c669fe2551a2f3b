import type { Events } from "./events.js";

/** Sorts in place, keeping the order of equals. The rows are mostly in order already. */
export function sortBy(rows: number[], measure: (row: number) => number): number[] {
  if (rows.every((row, index) => index === 0 || measure(rows[index - 1] ?? row) <= measure(row))) return rows;
  return rows.sort((first, second) => measure(first) - measure(second));
}

/** Each key's rows, in order of time. It arranges the events. */
export function* rowsByKey(events: Events): Generator<number[]> {
  let row = 0;
  for (const end of events.arrange()) {
    const rows = new Array<number>(end - row);
    for (let index = 0; row < end; index++) rows[index] = row++;
    yield rows;
  }
}

/**
 * The latest that a row can stand for. A file in whole seconds says 05 for 05.9, which must not
 * seem to come before the 05.7 of a finer file.
 */
export function latestTimes(events: Events): (row: number) => number {
  const ticks = events.files.map(({ tick }) => tick).filter(Number.isFinite);
  const finest = Math.min(...ticks);
  if (ticks.every((tick) => tick === finest)) return (row) => events.time(row);
  return (row) => events.time(row) + (events.fileOf(row)?.tick ?? finest) - finest;
}
