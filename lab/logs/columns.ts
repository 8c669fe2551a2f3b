type Column = Float64Array | Uint32Array | Uint8Array;

const FEW_ROWS = 32;

const emptyLike = <Kind extends Column>(column: Kind, length: number): Kind =>
  new (column.constructor as new (length: number) => Kind)(length);

export function doubled<Kind extends Column>(column: Kind): Kind {
  const larger = emptyLike(column, 2 * column.length);
  larger.set(column);
  return larger;
}

/** The values at these places, in their order. */
export function gathered<Kind extends Column>(column: Kind, places: Uint32Array): Kind {
  const values = emptyLike(column, places.length);
  for (let index = 0; index < places.length; index++) values[index] = column[places[index] ?? 0] ?? 0;
  return values;
}

/** The rows in order of key, of time and of reading, and where each key's rows end among them. */
export function orderByKeyAndTime(
  keyIds: Uint32Array,
  keys: number,
  times: Float64Array,
): { order: Uint32Array; ends: Uint32Array } {
  // Each key's count, then its start, and at last its end.
  const ends = new Uint32Array(keys);
  for (let row = 0; row < keyIds.length; row++) advance(ends, keyIds[row] ?? 0);
  for (let key = 0, start = 0; key < keys; key++) {
    const count = ends[key] ?? 0;
    ends[key] = start;
    start += count;
  }
  const order = new Uint32Array(keyIds.length);
  for (let row = 0; row < keyIds.length; row++) order[advance(ends, keyIds[row] ?? 0)] = row;
  const measures = gathered(times, order);
  let start = 0;
  for (const end of ends) {
    if (!rises(measures, start, end)) {
      const rows = order.subarray(start, end);
      if (rows.length > FEW_ROWS) sortRows(rows, measures.subarray(start, end));
      else rows.sort((first, second) => (times[first] ?? 0) - (times[second] ?? 0));
    }
    start = end;
  }
  return { order, ends };
}

function advance(counters: Uint32Array, index: number): number {
  const count = counters[index] ?? 0;
  counters[index] = count + 1;
  return count;
}

function rises(values: Float64Array, start: number, end: number): boolean {
  for (let index = start + 1; index < end; index++) if ((values[index - 1] ?? 0) > (values[index] ?? 0)) return false;
  return true;
}

/**
 * Sorts in place, keeping the order of equals. A typed array sorts bare numbers several times as fast as a comparator
 * does. So each number carries a row's rounded measure above its position, which seldom leaves the exact sort anything.
 */
function sortRows(rows: Uint32Array, measures: Float64Array): void {
  const { length } = rows;
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let index = 0; index < length; index++) {
    least = Math.min(least, measures[index] ?? 0);
    most = Math.max(most, measures[index] ?? 0);
  }
  const room = 2 ** Math.ceil(Math.log2(length));
  const steps = 2 ** 52 / room;
  const packed = new Float64Array(length);
  for (let index = 0; index < length; index++)
    packed[index] = Math.floor((((measures[index] ?? 0) - least) / (most - least)) * steps) * room + index;
  // Doubles that are not negative sort as their bits do, and integers are quicker to compare.
  new BigUint64Array(packed.buffer).sort();
  const places = new Uint32Array(length);
  for (let index = 0; index < length; index++) places[index] = ((packed[index] ?? 0) >>> 0) & (room - 1);
  if (!rises(gathered(measures, places), 0, length))
    places.sort((first, second) => (measures[first] ?? 0) - (measures[second] ?? 0));
  rows.set(gathered(rows, places));
}
