import { expect, it } from "vitest";
import { history } from "../../../support/history-builder.js";

const asked = () => history().learnedAs().call(0, "A").cancel(1, "A", "acquire");
const releasing = () => history().learnedAs().acquire(0, "A").exit(100, "A").cancel(100, "A", "release");

it("calls it a limit when a cancelled acquire leaves a lease to run out, and tells the cancel", () => {
  const [finding, ...more] = asked().return(2, "A").set(3, "A").findings(2000);
  expect(finding).toMatchObject({ check: "unreleased", blame: "limit", cause: "cancel" });
  expect(finding.story.map(({ text }) => text)).toContain("⚡ A's acquire was cancelled");
  expect(more).toEqual([]);
});

it("finds nothing when the call undoes what it took, though it has settled by then", () => {
  expect(asked().set(2, "A").return(3, "A").del(50, "A").kinds(2000)).toEqual([]);
});

it("blames a lease that is renewed for a while after its call has settled", () => {
  expect(asked().set(2, "A").return(3, "A").set(400, "A").kinds(2000)).toEqual(["unreleased bug leaked-renewal"]);
});

it.each([
  ["context canceled", "unreleased limit cancel"],
  ["This operation was aborted", "unreleased limit cancel"],
  ["java.lang.InterruptedException", "unreleased limit cancel"],
  ["the lock has no owner", "unreleased bug cancelled-release"],
  [undefined, "unreleased bug cancelled-release"],
])("judges a cancelled release that leaves its key by what it threw: %s", (error, kind) => {
  expect(releasing().return(101, "A", error).kinds(2000)).toEqual([kind]);
});

it("blames no cancelled release that another fault touched", () => {
  expect(releasing().fault(100, "reset", { client: "A" }).return(101, "A").kinds(2000)).toEqual([]);
});

it("blames a call that takes the lock long after it has settled, unless it gives it back or was held up", () => {
  const late = () => asked().return(2, "A").set(500, "A");
  expect(late().kinds(2000)).toEqual(["unreleased bug cancelled-waiter"]);
  expect(asked().return(2, "A").set(390, "A").kinds(2000)).toEqual([]);
  expect(late().del(502, "A").kinds(2000)).toEqual([]);
  expect(late().fault(1, "delay", { client: "A", direction: "requests", ms: 499 }).kinds(2000)).toEqual([]);
});

it("does not blame the next call for what the cancelled one had sent", () => {
  expect(asked().return(2, "A").call(2, "A#2").set(3, "A").return(5, "A#2").kinds(2000)).toEqual([]);
});
