const FEW_ROWS = 32;

/** Rows with their times, which move together. */
interface Timed {
  rows: Uint32Array;
  times: Float64Array<ArrayBuffer>;
}

/** The rows in order of key, of time and of reading, and where each key's rows end among them. */
export function orderByKeyAndTime(
  keyIds: Uint32Array,
  keys: number,
  times: Float64Array<ArrayBuffer>,
): Timed & { ends: Uint32Array } {
  const rows = new Uint32Array(keyIds.length);
  for (let row = 0; row < rows.length; row++) rows[row] = row;
  return sortedInGroups({ rows, times }, keyIds, keys);
}

/** Deals the rows into their groups, and then sorts each. Equals keep their order. */
function sortedInGroups(from: Timed, groupIds: Uint32Array, groups: number): Timed & { ends: Uint32Array } {
  const { length } = groupIds;
  // Each group's count, then its start, and at last its end.
  const ends = new Uint32Array(groups);
  for (let index = 0; index < length; index++) advance(ends, groupIds[index] ?? 0);
  for (let group = 0, start = 0; group < groups; group++) {
    const count = ends[group] ?? 0;
    ends[group] = start;
    start += count;
  }
  const dealt = { rows: new Uint32Array(length), times: new Float64Array(length), ends };
  for (let index = 0; index < length; index++) {
    const place = advance(ends, groupIds[index] ?? 0);
    dealt.rows[place] = from.rows[index] ?? 0;
    dealt.times[place] = from.times[index] ?? 0;
  }
  for (let group = 0, start = 0; group < groups; group++) {
    const end = ends[group] ?? 0;
    if (end - start <= FEW_ROWS) sortByInsertion(dealt, start, end);
    else if (!rises(dealt.times, start, end)) sortBySpans(dealt, start, end);
    start = end;
  }
  return dealt;
}

/** Cuts the time that the rows cover into as many spans, which leaves few in each. It is several times as fast as comparing. */
function sortBySpans({ rows, times }: Timed, start: number, end: number): void {
  const part = { rows: rows.subarray(start, end), times: times.subarray(start, end) };
  const length = end - start;
  let [least, most] = [Infinity, -Infinity];
  for (let index = start; index < end; index++) {
    least = Math.min(least, times[index] ?? 0);
    most = Math.max(most, times[index] ?? 0);
  }
  const spanIds = new Uint32Array(length);
  for (let index = 0; index < length; index++)
    spanIds[index] = (((part.times[index] ?? 0) - least) / (most - least)) * (length - 1);
  const sorted = sortedInGroups(part, spanIds, length);
  part.rows.set(sorted.rows);
  part.times.set(sorted.times);
}

function sortByInsertion({ rows, times }: Timed, start: number, end: number): void {
  for (let next = start + 1; next < end; next++) {
    const row = rows[next] ?? 0;
    const time = times[next] ?? 0;
    let place = next;
    for (; place > start && (times[place - 1] ?? 0) > time; place--) {
      rows[place] = rows[place - 1] ?? 0;
      times[place] = times[place - 1] ?? 0;
    }
    rows[place] = row;
    times[place] = time;
  }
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
