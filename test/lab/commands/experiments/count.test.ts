import { describe, expect, it } from "vitest";
import { countUpdates, intervalOf } from "../../../../lab/commands/experiments/count.js";

/** "r1 w1 x2": call 1 reads and writes, and call 2's write is refused. */
const history = (steps: string) =>
  steps.split(" ").map(([letter, call], time) => ({
    type: letter === "r" ? ("read" as const) : ("write" as const),
    time,
    client: `client-${call}`,
    call: Number(call),
    value: 0,
    accepted: letter !== "x",
  }));

describe("counting updates as Jepsen does", () => {
  it.each([
    ["loses none of those that take turns", "r1 w1 r2 w2", { acknowledged: 2, lost: 0, refused: 0 }],
    ["loses all that one stale write covers", "r1 r2 w2 r3 w3 w1 r4 w4", { acknowledged: 4, lost: 2, refused: 0 }],
    ["keeps one that a later write brings back", "r1 r2 w2 r3 w1 w3", { acknowledged: 3, lost: 1, refused: 0 }],
    ["does not count a write that was refused", "r1 r2 w2 x1", { acknowledged: 1, lost: 0, refused: 1 }],
    ["does not count a call that never wrote", "r1 r2 w2", { acknowledged: 1, lost: 0, refused: 0 }],
  ])("%s", (_, steps, count) => {
    expect(countUpdates(history(steps))).toEqual(count);
  });

  it.each([
    [18, 100, 0.117, 0.267],
    [0, 100, 0, 0.037],
    [0, 0, 0, 1],
  ])("gives Wilson's interval for %i of %i", (lost, acknowledged, low, high) => {
    const interval = intervalOf({ lost, acknowledged, refused: 0 });
    expect(interval).toEqual([expect.closeTo(low, 3), expect.closeTo(high, 3)]);
  });
});
