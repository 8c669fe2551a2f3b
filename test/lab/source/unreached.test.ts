import { expect, it } from "vitest";
import { after, client, errorReply } from "../../../lab/model/verbs.js";
import { surveyCode, unreachedLines } from "../../../lab/search/code-survey.js";
import { withProbes } from "../../../lab/source/probes.js";
import { deletingLock, labelOf, useTracing } from "./support.js";

const { load, trace } = useTracing();

const NOTES = `export async function note(redis, key) {
  try {
    await redis.incr("calls");
  } catch (error) {
    const text = String(error); // caught

    // A range goes on across this.
    await redis.set("last-error", text); // noted
  }
  if (key === "other")
    await redis.incr("others"); // other-key
  if (key === "another") return;
  return redis.get("calls").catch(
    () => 0, // no-count
  );
}
export function unused(redis) {
  return redis.ping(); // unused
}`;

it("lists the lines that no trial ran, in the files that sent commands, until one does", async () => {
  const tested = await load({
    "lock.ts": deletingLock(
      'import { note } from "./notes";\nimport { idle } from "./quiet";',
      "await note(redis, key);\nif (!key) idle();",
    ),
    "notes.ts": NOTES,
    "quiet.ts": "export function idle() {\n  console.log(1);\n}",
  });
  await surveyCode(tested);
  const labels = () =>
    unreachedLines(tested).map(({ file, from, to }) => [from, to].map((line) => labelOf({ file, line })));
  expect(labels()).toEqual([
    ["caught", "noted"],
    ["other-key", "other-key"],
    ["no-count", "no-count"],
    ["unused", "unused"],
  ]);
  await trace(tested, [client("A", { holdMs: 1 })], [errorReply({ client: "A", when: after("A", "call") })]);
  expect(labels()).toEqual([
    ["other-key", "other-key"],
    ["no-count", "no-count"],
    ["unused", "unused"],
  ]);
});

it("changes nothing that the code does, even in a function that is passed on as text", () => {
  const code = `
    const seen = [];
    function strict() { "use strict"; return this; }
    outer: for (const a of [1, 2, 3]) for (const b of [1, 2]) { if (b > 1) continue outer; else if (a > 2) break outer; else seen.push(a); }
    do seen.push("once"); while (false);
    switch (seen.length) { case 3: seen.push(hoisted()); default: seen.push((() => () => ({ a: 1 }))()().a); }
    function hoisted() { return (0, eval)("(" + ((x) => x + 1) + ")")(41); }
    seen.push(strict());`;
  const reached = new Set();
  const probed = withProbes(code);
  const run = (text) => new Function("__locklabReach", `${text}; return seen;`)((probe) => reached.add(probe));
  expect(run(probed.code)).toEqual([1, 2, "once", 42, 1, undefined]);
  expect(probed.code.split("\n")).toHaveLength(code.split("\n").length);
  // All but the function that ran from its text.
  expect(reached.size).toBe(probed.probes.length - 1);
});

it("leaves alone code that is too deep to parse", () => {
  expect(withProbes(`const text = ${"name + ".repeat(100_000)}1;`)).toBeUndefined();
});
