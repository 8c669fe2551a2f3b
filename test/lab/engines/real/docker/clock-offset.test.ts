import { expect, it } from "vitest";
import { clockOffsetMs } from "../../../../../lab/engines/real/docker/clock-offset.js";

function measure(aheadMs: number, trips: [there: number, back: number][]): Promise<number> {
  let now = 0;
  const readFar = async (): Promise<number> => {
    const [there, back] = trips.shift() ?? [50, 50];
    now += there + back;
    return now - back + aheadMs;
  };
  return clockOffsetMs(readFar, () => now);
}

it("finds no offset in a shared clock, however lopsided the trips", async () => {
  expect(await measure(0, [[90, 0]])).toBe(0);
});

it.each([700, -700])("finds a clock that is %d ms ahead from the quickest trip each way", async (aheadMs) => {
  const offset = await measure(aheadMs, [
    [1, 40],
    [30, 1],
  ]);
  expect(offset).toBe(-aheadMs);
});
