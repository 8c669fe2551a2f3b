import { expect, it } from "vitest";
import { Admission, nextLimit } from "../../../lab/runner/admission.js";

const IDLE = { stalled: 0, busy: 0, memoryTaken: 0, memoryLeft: 1 };

it.each([
  ["stalled", 0.029, 0.031, 0.099, 0.101],
  ["busy", 0.64, 0.66, 0.81, 0.83],
  ["memoryTaken", 0.34, 0.36, 0.44, 0.46],
  ["memoryLeft", 0.16, 0.14, 0.11, 0.09],
])("grows, holds and then backs off by what is %s", (measure, ...values) => {
  expect(values.map((value) => nextLimit(40, 40, { ...IDLE, [measure]: value }, 2))).toEqual([44, 40, 40, 36]);
});

it("keeps between its floor and its ceiling, and saves up no room that was not used", () => {
  expect(nextLimit(8, 8, { ...IDLE, stalled: 1 }, 2)).toBe(8);
  expect(nextLimit(128, 128, IDLE, 2)).toBe(128);
  expect(nextLimit(100, 10, IDLE, 2)).toBe(18);
});

it("runs just as many at once as it is told to, and frees the place of a trial that fails", async () => {
  const admission = new Admission(3);
  let [running, most] = [0, 0];
  const trial = async (fails: boolean) => {
    most = Math.max(most, ++running);
    await new Promise(setImmediate);
    running--;
    if (fails) throw new Error("no server");
  };
  const ends = await Promise.allSettled([1, 1, 1, 0, 0, 0, 0].map((fails) => admission.run(() => trial(fails === 1))));
  expect([most, ends.filter(({ status }) => status === "fulfilled").length]).toEqual([3, 4]);
});
