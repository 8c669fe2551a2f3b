import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

/** B waits from 100 ms on, and C, who asks at `askedAt`, goes first. */
function passed(lock, askedAt = 200) {
  return history(lock)
    .acquire(0, "A")
    .call(100, "B")
    .set(100, "B", { key: "queue" })
    .call(askedAt, "C")
    .release(300, "A")
    .set(310, "C")
    .enter(311, "C")
    .release(400, "C")
    .set(410, "B")
    .enter(411, "B")
    .release(500, "B");
}

it("finds a later waiter going first, only where the lock says that it is fair", () => {
  expect(passed({ fair: true }).kinds()).toEqual(["unfair bug queue-jump"]);
  expect(passed({}).kinds()).toEqual([]);
});

it("leaves the order open when two asked at nearly the same time", () => {
  expect(passed({ fair: true }, 101).kinds()).toEqual([]);
});

it("excuses a waiter that a fault had touched", () => {
  expect(passed({ fair: true }).fault(150, "pause", { client: "B", forMs: 50 }).kinds()).toEqual([]);
});

it("counts a waiter from when it had its place, and not from a command that prepared the way", () => {
  const trial = history({ fair: true })
    .call(100, "B")
    .set(100, "B", { key: "parent", px: null })
    .call(200, "C")
    .set(210, "C", { key: "parent/0" })
    .set(220, "B", { key: "parent/1" })
    .enter(230, "C")
    .release(400, "C")
    .enter(411, "B")
    .release(500, "B");
  expect(trial.kinds()).toEqual([]);
});
