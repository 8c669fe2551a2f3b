import { expect, it } from "vitest";
import { doubtAbout } from "../../../lab/judge/doubts.js";
import { history } from "../../support/history-builder.js";

it("finds nothing in a history that has a problem, and doubts it", () => {
  const run = history().acquire(0, "A").acquire(100, "B");
  run.problem = { kind: "harness", message: "lost" };
  expect(run.kinds()).toEqual([]);
  expect(doubtAbout(run.trial())).toBe("lost");
});

it("doubts a trial in which nobody got the lock", () => {
  expect(doubtAbout(history().call(0, "A").return(10, "A").trial())).toMatch(/^Nobody ever got the lock/);
});

it("tells a finding as a story", () => {
  const [finding] = history()
    .acquire(0, "A")
    .fault(100, "pause", { client: "A", forMs: 1500 })
    .acquire(1100, "B")
    .exit(1700, "A")
    .findings();
  expect(finding?.summary).toBe(
    "A was paused for 1.5 s, its 1.0 s lease ran out, and B entered while A was still inside.",
  );
  expect(finding?.story.map(({ timeMs, client = "-", text }) => `${timeMs} ${client} ${text}`)).toEqual([
    "1 A acquires stock (lease 1.0 s) with SET stock → OK",
    "100 - ⚡ A was paused for 1.5 s",
    "1000 - A's lease expires",
    "1101 B enters while A was still inside",
  ]);
});
