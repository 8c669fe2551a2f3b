import fc from "fast-check";
import { expect, it } from "vitest";
import { judge } from "../../../lab/judge/judge.js";
import { costOf } from "../../../lab/trial/cost.js";
import { intersects, SpanIndex } from "../../../lab/trial/spans.js";
import { history } from "../../support/history-builder.js";

/** In each round B passes C in the queue, enters while A is inside, repeats a token, and sells at the same instant. */
function troubledTrial(rounds: number) {
  const builder = history({ fair: true });
  for (let round = 0; round < rounds; round++) {
    const at = round * 2000;
    builder.acquire(at, "A", { token: round }).stock(at + 2, "A", "read");
    builder.call(at + 10, "C").set(at + 10, "C", { key: "queue" });
    builder.acquire(at + 1100, "B", { token: round }).stock(at + 1102, "B", "read");
    builder.stock(at + 1102, "A", "write").stock(at + 1102, "B", "write");
    builder.release(at + 1200, "A").release(at + 1300, "B");
    builder.return(at + 1400, "C");
  }
  return builder.trial();
}

/** How often the checks, the stories and the costs look at an event, for each event. */
function readsPerEvent(rounds: number): number {
  const { history, lock } = troubledTrial(rounds);
  let reads = 0;
  const counter = { get: (event, field) => ++reads && event[field] };
  const events = history.events.map((event) => new Proxy(event, counter));
  const { trial, findings } = judge({ ...history, events }, lock);
  expect(findings().map(({ check }) => check)).toEqual(
    expect.arrayContaining(["overlap", "lost-update", "token-order", "unfair", "foreign-release"]),
  );
  costOf(trial);
  return reads / events.length;
}

it("judges ten times the rounds with no more work for each event", () => {
  expect(readsPerEvent(300)).toBeLessThanOrEqual(readsPerEvent(30) * 1.1);
});

it("finds by its index the spans that a search of them all finds", () => {
  const span = fc.tuple(fc.nat(40), fc.nat(20)).map(([start, length]) => ({ start, end: start + length }));
  const item = fc.tuple(span, fc.constantFrom("A", "B")).map(([span, group]) => ({ ...span, group }));
  const property = fc.property(fc.array(item, { maxLength: 40, size: "max" }), span, (items, wanted) => {
    items.sort((first, second) => first.start - second.start);
    expect(new SpanIndex(items, (item) => item).touching("A", wanted)).toEqual(
      items.filter((item) => item.group === "A" && intersects(item, wanted)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
