import fc from "fast-check";
import { expect, test } from "vitest";
import { orderByKeyAndTime } from "../../../lab/logs/sort.js";

test("orders rows as a stable sort by key and time does, however close or far apart the times are", () => {
  const time = fc.oneof(fc.integer({ min: -5, max: 5 }), fc.maxSafeInteger());
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(2), time), { maxLength: 300, size: "max" }), (rows) => {
      const keys = Uint32Array.from(rows, ([key]) => key);
      const times = Float64Array.from(rows, ([, time]) => time);
      const { rows: order, times: sorted, ends } = orderByKeyAndTime(keys, 3, times);
      expect([...order]).toEqual([...rows.keys()].sort((a, b) => keys[a] - keys[b] || times[a] - times[b]));
      expect([...sorted]).toEqual([...order].map((row) => times[row]));
      expect([...ends]).toEqual([0, 1, 2].map((last) => keys.filter((key) => key <= last).length));
    }),
    { seed: 1, numRuns: 200 },
  );
});
