import { expect, it } from "vitest";
import { holdsOf } from "../../../lab/trial/claims.js";
import { history } from "../../support/history-builder.js";

const grantsOf = (run: ReturnType<typeof history>) => holdsOf(run.trial()).map(({ grant }) => grant);

it("dates a grant from the earliest server", () => {
  const run = history({ nodes: 3 })
    .call(0, "A")
    .set(5, "A")
    .set(9, "A", { nodes: [1] })
    .enter(10, "A");
  expect(grantsOf(run)).toMatchObject([{ time: 5, certain: true, marks: [{ node: 0 }, { node: 1 }] }]);
});

it("leaves out an attempt that was given back", () => {
  const run = history().call(0, "A").set(0, "A").del(5, "A").set(50, "A").enter(51, "A");
  expect(grantsOf(run)).toMatchObject([{ time: 50 }]);
});

it("keeps a grant that ran out before the entry", () => {
  expect(grantsOf(history().call(0, "A").set(0, "A").enter(1500, "A"))).toMatchObject([
    { time: 0, marks: [{ writer: "A" }] },
  ]);
});

it("takes the oldest grant where two calls of one client cannot be told apart", () => {
  const run = history().call(0, "A").call(0, "A#2").set(0, "A").set(1100, "A#2").enter(1200, "A");
  expect(grantsOf(run)).toMatchObject([{ time: 0, certain: false }]);
});
