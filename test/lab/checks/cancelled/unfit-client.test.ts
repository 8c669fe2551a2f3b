import { expect, it } from "vitest";
import { history } from "../../../support/history-builder.js";

const rivalIn = () => history().learnedAs().call(0, "A").cancel(1, "A", "acquire").return(2, "A").acquire(10, "B");

it("blames a client that is refused a free lock after one of its calls was cancelled", () => {
  expect(rivalIn().release(100, "B").call(400, "A#2").return(401, "A#2", "busy").findings()).toMatchObject([
    { check: "unavailable", blame: "bug", cause: "after-cancel", summary: expect.stringContaining('"busy"') },
  ]);
});

it("does not blame one that met a holder, a release just then, or another fault", () => {
  expect(rivalIn().call(400, "A#2").return(401, "A#2").release(500, "B").kinds()).toEqual([]);
  expect(rivalIn().release(100, "B").call(110, "A#2").return(111, "A#2").kinds()).toEqual([]);
  const reset = rivalIn().release(100, "B").fault(300, "reset", { client: "A" });
  expect(reset.call(400, "A#2").return(401, "A#2").kinds()).toEqual([]);
});
