type Column = Float64Array | Uint32Array | Uint8Array;

const emptyLike = <Kind extends Column>(column: Kind, length: number): Kind =>
  new (column.constructor as new (length: number) => Kind)(length);

export type Columns = Record<"times" | "tokens", Float64Array<ArrayBuffer>> &
  Record<"lines" | "clientIds" | "keyIds" | "traces", Uint32Array<ArrayBuffer>> & { steps: Uint8Array<ArrayBuffer> };

export const columnsOf = (rows: number): Columns => ({
  times: new Float64Array(rows),
  tokens: new Float64Array(rows),
  lines: new Uint32Array(rows),
  clientIds: new Uint32Array(rows),
  keyIds: new Uint32Array(rows),
  traces: new Uint32Array(rows),
  steps: new Uint8Array(rows),
});

export function copyRows(from: Columns, rows: number, to: Columns, firstRow: number, hasTraces: boolean): void {
  // Memory that is never written costs nothing.
  for (const name of Object.keys(from) as (keyof Columns)[])
    if (hasTraces || name !== "traces") to[name].set(from[name].subarray(0, rows), firstRow);
}

/** The values at these places, in their order. */
export function gathered<Kind extends Column>(column: Kind, places: Uint32Array): Kind {
  const values = emptyLike(column, places.length);
  for (let index = 0; index < places.length; index++) values[index] = column[places[index] ?? 0] ?? 0;
  return values;
}
