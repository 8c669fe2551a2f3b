import { expect, it } from "vitest";
import { doubtAbout } from "../../../lab/judge/doubts.js";
import { history } from "../../support/history-builder.js";

function doubtAfter(...stalls: [time: number, ms: number][]) {
  const events = stalls.map(([time, ms]) => ({ type: "stall", time, ms }) as const);
  return doubtAbout(
    history()
      .acquire(0, "A")
      .add(...events)
      .release(3000, "A")
      .trial(),
  );
}

it("doubts a trial that lost a quarter of its TTL at once", () => {
  expect(doubtAfter([100, 300])).toMatch(/stalled for 300 ms/);
});

it("adds up short stalls that come close together, and counts none twice", () => {
  expect(doubtAfter([100, 100], [250, 100], [400, 100])).toMatch(/stalled for 300 ms/);
  expect(doubtAfter([100, 200], [110, 200])).toBeUndefined();
  expect(doubtAfter([100, 100], [1000, 100], [2000, 100])).toBeUndefined();
});
