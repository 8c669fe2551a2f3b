import { expect, it } from "vitest";
import { history } from "../../../support/history-builder.js";

const cancelled = () => history().learnedAs().call(0, "A").ask(1, "A").cancel(100, "A", "acquire");

it.each([
  [590, []],
  [610, ["hang limit ignored-cancel"]],
])("gives a cancelled call half a TTL to stop: entering at %i ms is %j", (time, kinds) => {
  const run = cancelled()
    .set(time - 1, "A")
    .enter(time, "A");
  expect(run.release(700, "A").kinds()).toEqual(kinds);
});

it("tells of one that goes on asking, and not one that sleeps on and then cleans up", () => {
  expect(cancelled().ask(700, "A").return(900, "A").kinds()).toEqual(["hang limit ignored-cancel"]);
  expect(cancelled().ask(899, "A").return(900, "A").kinds()).toEqual([]);
});

it("excuses one that was paused", () => {
  const run = cancelled().fault(100, "pause", { client: "A", forMs: 590 });
  expect(run.ask(700, "A").return(900, "A").kinds()).toEqual([]);
});
