import { expect, it } from "vitest";
import { holdsOf } from "../../../lab/trial/claims.js";
import { history } from "../../support/history-builder.js";

const claimEnd = (run: ReturnType<typeof history>) => holdsOf(run.trial(5000))[0]?.claimEnd;

it("lasts 0.9 TTL from the grant with no signs", () => {
  expect(claimEnd(history().acquire(0, "A"))).toBe(900);
});

it("ends with the stay", () => {
  expect(claimEnd(history().acquire(0, "A").exit(300, "A"))).toBe(300);
});

it("lasts, for a lock that renews, until a fault touches its client", () => {
  expect(
    claimEnd(
      history({ renews: true })
        .acquire(0, "A")
        .fault(1500, "reset", { client: "B" })
        .fault(2000, "reset", { client: "A" }),
    ),
  ).toBe(2000);
});

it("outlasts one error reply, and not two", () => {
  expect(
    claimEnd(
      history({ renews: true })
        .acquire(0, "A")
        .fault(1500, "error-reply", { client: "A" })
        .fault(2000, "error-reply", { client: "A" }),
    ),
  ).toBe(2000);
});

it("ends at the last good look, and never resumes", () => {
  expect(claimEnd(history().acquire(0, "A", { goodUntil: 101 }).look(150, "A", false).look(200, "A", true))).toBe(101);
});

it("does not count the first look after a pause, but counts the second", () => {
  const run = history()
    .acquire(0, "A", { goodUntil: 51 })
    .fault(100, "pause", { client: "A", forMs: 1500 })
    .look(1600, "A", true);
  expect(claimEnd(run)).toBe(51);
  expect(claimEnd(run.look(1650, "A", true))).toBe(1650);
});
