import { expect, it } from "vitest";
import { Pauses } from "../../../../../lab/engines/real/clients/pauses.js";

it("keeps of a late timer only what no planned pause explains", () => {
  const pauses = new Pauses();
  pauses.begin(100);
  pauses.end(300);
  pauses.begin(400);
  expect(pauses.outside({ time: 10, ms: 20 })).toEqual([{ time: 10, ms: 20 }]);
  expect(pauses.outside({ time: 120, ms: 180 })).toEqual([]);
  expect(pauses.outside({ time: 80, ms: 500 })).toEqual([
    { time: 80, ms: 20 },
    { time: 300, ms: 100 },
  ]);
});
