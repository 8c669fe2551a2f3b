import fc from "fast-check";
import { expect, test } from "vitest";
import { logResult } from "../../../lab/logs/log-result.js";
import type { LogOptions } from "../../../lab/logs/options.js";
import { ParsedLog, type RowValues } from "../../../lab/logs/read/parsed-log.js";

const SETTINGS = { seed: 7, numRuns: 2000 };
const upTo = (max: number) => fc.integer({ min: 0, max });

interface Hold {
  client: string;
  key: string;
  start: number;
  end: number;
  token?: number;
  trace?: number;
}

const EMPTY = { key: "", token: "", trace: "" };

const rowsOf = (holds: Hold[]): RowValues[] =>
  holds.flatMap(({ start, end, ...rest }) => [
    { ...EMPTY, ...rest, time: start, event: "acquired" },
    { ...EMPTY, ...rest, time: end, event: "released" },
  ]);

function judged(rows: RowValues[], options: LogOptions = {}) {
  const log = new ParsedLog(options);
  log.events.open("log");
  for (const [index, row] of rows.entries()) log.add(row, index + 1);
  return logResult(log);
}

const shuffled = (holds: Hold[]) =>
  fc.tuple(fc.constant(holds), fc.shuffledSubarray(rowsOf(holds), { minLength: 2 * holds.length }));

function subsets<Item>(items: Item[], size: number): Item[][] {
  if (size === 0) return [[]];
  return items.flatMap((item, index) => subsets(items.slice(index + 1), size - 1).map((rest) => [item, ...rest]));
}

const hasOverlap = (holds: Hold[], permits: number, skew: number): boolean =>
  subsets(holds, permits + 1).some((group) =>
    group.every((a) => group.every((b) => a === b || (a.key === b.key && a.end - b.start > skew))),
  );

const client = fc.constantFrom("A", "B", "C");
const key = fc.constantFrom("stock", "till");

const tracedHolds = fc
  .array(fc.record({ client, key, start: upTo(20), length: upTo(8), token: upTo(30) }), { maxLength: 8 })
  .map((holds) => holds.map(({ length, ...hold }, trace): Hold => ({ ...hold, trace, end: hold.start + length })));

/** Holds that follow each other, often within one tick: all of them, or those of each client. */
const inTurns = (isShared: boolean) =>
  fc.array(fc.record({ client, rest: upTo(2), length: upTo(2) }), { maxLength: 10 }).map((turns) => {
    const clocks = new Map<string, number>();
    return turns.map(({ client, rest, length }): Hold => {
      const start = (clocks.get(isShared ? "" : client) ?? 0) + rest;
      clocks.set(isShared ? "" : client, start + length);
      return { client, key: "stock", start, end: start + length };
    });
  });

test("finds an overlap just where trying every set of holds does", () => {
  const logs = fc.oneof(tracedHolds, inTurns(false)).chain(shuffled);
  fc.assert(
    fc.property(logs, fc.integer({ min: 1, max: 3 }), upTo(3), ([holds, rows], permits, skewMs) => {
      const { log, remarks = [], notes } = judged(rows, { permits, skewMs });
      expect(log?.overlaps !== 0).toBe(hasOverlap(holds, permits, skewMs));
      expect(log?.holds).toBe(holds.length);
      expect(remarks.filter((remark) => !remark.includes("skew"))).toEqual([]);
      const [, needed] = /--skew (\d+)ms/.exec(notes.join()) ?? [];
      if (!needed) return;
      expect([hasOverlap(holds, permits, +needed - 1), hasOverlap(holds, permits, +needed)]).toEqual([true, false]);
    }),
    SETTINGS,
  );
});

test("finds a token out of order just where trying every pair does", () => {
  fc.assert(
    fc.property(tracedHolds.chain(shuffled), upTo(3), ([holds, rows], skewMs) => {
      const isFault = (a: Hold, b: Hold): boolean =>
        a.token === b.token
          ? a.client !== b.client || a.start !== b.start
          : a.start + skewMs < b.start && Number(a.token) > Number(b.token);
      const expected = holds.some((a) => holds.some((b) => a.key === b.key && isFault(a, b)));
      expect(judged(rows, { skewMs }).log?.tokenFaults !== 0).toBe(expected);
    }),
    SETTINGS,
  );
});

test("raises no alarm on a sound lock whose log lost or repeated a row, or came twice", () => {
  fc.assert(
    fc.property(inTurns(true).chain(shuffled), fc.nat(), fc.boolean(), ([, rows], pick, reentrant) => {
      const at = pick % Math.max(1, rows.length);
      for (const damaged of [rows.toSpliced(at, 1), [...rows, ...rows.slice(at, at + 1)], [...rows, ...rows]])
        expect(judged(damaged, { reentrant }).findings).toEqual([]);
    }),
    SETTINGS,
  );
});
