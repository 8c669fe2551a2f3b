import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { replay, run } from "../../../../lab/commands/commands.js";
import { diff } from "../../../../lab/commands/diff/diff.js";
import { droppedPromises } from "../../../../lab/commands/diff/promises.js";
import { readReport } from "../../../../lab/commands/diff/read.js";
import { terminalDiff } from "../../../../reports/terminal/diff.js";
import { colorsFor } from "../../../../reports/terminal/style.js";
import { expectOneLine, locklab, scratchFolder } from "../../../support/cli.js";
import { reportIn, workbench } from "../../../support/shards.js";

const found = (check, blame, cause) => ({ check, blame, cause, summary: "It broke.", fails: blame === "bug" });
const BUG = found("overlap", "bug", "pause");

const PROMISES = { tellsOfLoss: false, renews: false, token: true, sequencer: false, survives: [] };
const promising = (more) => ({ promises: { ...PROMISES, ...more } });

const result = (findings, more = {}) => ({
  ...{ lock: "mine", scenario: null, engine: "sim", deployment: "standalone", ttlMs: 3000, trials: 500, exitCode: 0 },
  ...{ claims: "", promises: PROMISES, permits: 1, declares: ["fair"] },
  coverage: { sweep: 100, sweepSize: 100, random: 400 },
  verdict: findings.length > 0 ? "violated" : "held",
  findings,
  ...more,
});
const report = (results, more = {}) => ({
  format: 1,
  command: "test",
  seed: 42,
  versions: {},
  path: "r",
  results,
  ...more,
});
const between = (old, now) => diff(report([result(old)]), report([result(now)]));
const printed = (found) => terminalDiff(found, colorsFor(false));

describe("a finding that the new report lacks", () => {
  const old = report([result([BUG, found("lost-update", "bug", "pause")])]);
  const fewer = { trials: 499, coverage: { sweep: 100, sweepSize: 100, random: 399 } };

  it.each([
    ["alike", {}],
    ["of a renamed lock", { lock: "yours" }],
    ["longer", { trials: 501 }],
    ["of a lock with a smaller sweep", { trials: 490, coverage: { sweep: 90, sweepSize: 90, random: 400 } }],
    ["of a lock that promises more", promising({ tellsOfLoss: true })],
  ])("went, as one with its lost update, if the run was %s", (_, change) =>
    expect(diff(old, report([result([], change)]))).toMatchObject({
      exitCode: 0,
      went: [{ checks: ["overlap", "lost-update"] }],
      unproven: [],
    }),
  );

  it("is not known to have gone if a default search ran only a part of its sweep", () => {
    const part = { trials: 60, coverage: { sweep: 60, sweepSize: 100, random: 0 }, isDefaultSearch: true };
    expect(diff(report([result([BUG], { isDefaultSearch: true })]), report([result([], part)]))).toMatchObject({
      went: [],
      warnings: ["The new search ran only 60 of the sweep's 100 plans."],
    });
  });

  it("went if both searches had their default length", () => {
    const [before, after] = [result([BUG], { isDefaultSearch: true }), result([], { ...fewer, isDefaultSearch: true })];
    expect(diff(report([before]), report([after])).went).toHaveLength(1);
  });

  it.each([
    [/inconclusive. Too slow/, { verdict: "inconclusive", reason: "Too slow." }, {}],
    [/did not reach its end/, {}, { unfinished: "interrupted" }],
    [/only shard 1\/2/, {}, { shard: { index: 1, count: 2 } }],
    [/shorter: 499 trials, not 500/, fewer, {}],
    [/TTL was 9.0 s, not 3.0 s/, { ttlMs: 9000 }, {}],
    [/TTL was 3001 ms, not 3000 ms/, { ttlMs: 3001 }, {}],
    [/engine was real/, { engine: "real" }, {}],
    [/deployment was cluster/, { deployment: "cluster" }, {}],
    [/guard was version/, { guard: "version" }, {}],
    [/seed was 1/, {}, { seed: 1 }],
    [/from replay, not test/, {}, { command: "replay" }],
    [/was recorded/, {}, { command: "check" }],
    [/does not claim that it gives a fencing token/, promising({ token: false }), {}],
    [/does not declare fair/, { declares: [] }, {}],
    [/permits 2 holders/, { permits: 2 }, {}],
    [/no trial of it/, { trials: 0, verdict: "not-applicable", reason: "No." }, {}],
    [/could hide it: crash/, { verdict: "violated", findings: [found("crash", "bug", "throw")] }, {}],
    [/does not have the lock mine/, {}, { results: [result([], { lock: "a" }), result([], { lock: "b" })] }],
  ])("is not known to have gone: %s", (doubt, change, head) => {
    const compared = diff(old, report([result([], change)], head));
    expect(compared).toMatchObject({ went: [], unproven: [{ doubts: [expect.stringMatching(doubt)] }] });
    expect(printed(compared)).toContain("Not known to have gone: 1 bug.");
    expect(printed(compared)).not.toContain("Went");
  });

  it.each([
    ["gives no sign of loss", {}, []],
    ["renews its lease, and gives no sign of loss", { renews: true }, ["renews its lease"]],
    [
      "tells its holder when the lock is lost; gives a fencing token; gives a sequencer",
      { tellsOfLoss: true, token: true, sequencer: true },
      ["tells its holder when the lock is lost", "gives a fencing token", "gives a sequencer"],
    ],
    [
      "gives no sign of loss; survives failover; survives server-clock-jump",
      { survives: ["failover", "server-clock-jump"] },
      ["survives failover", "survives server-clock-jump"],
    ],
  ])("is judged by the words of a report that has no promises: %s", (claims, promises, words) => {
    const [inWords, asData] = [{ claims, promises: undefined }, promising({ token: false, ...promises })];
    expect([droppedPromises(inWords, asData), droppedPromises(asData, inWords)]).toEqual([[], []]);
    for (const made of [inWords, asData]) expect(droppedPromises(made, promising({ token: false }))).toEqual(words);
  });

  it("is not put down to a renewal of which such words say nothing", () => {
    const renewing = promising({ renews: true, token: false });
    expect(droppedPromises(renewing, { claims: "tells its holder when the lock is lost" })).toEqual([]);
    expect(droppedPromises(renewing, promising({ tellsOfLoss: true }))).toEqual(["renews its lease"]);
  });

  it("is not known to have gone if its scenario was left out", () => {
    const suite = (cell) => report([cell], { command: "run" });
    const { unproven } = diff(suite(result([BUG], { scenario: "a" })), suite(result([], { scenario: "b" })));
    expect(unproven).toMatchObject([{ doubts: ["The new report does not have the scenario a."] }]);
  });
});

it.each([
  ["a bug becomes a limit", [BUG], [found("overlap", "limit", "pause")], 0],
  ["a limit becomes a bug", [found("overlap", "limit", "pause")], [BUG], 1],
  ["a bug changes its cause", [BUG], [found("overlap", "bug", "network")], 1],
])("tells a change when %s", (_, old, now, exitCode) =>
  expect(between(old, now)).toMatchObject({ exitCode, changed: [{ old: old[0], new: now[0] }], went: [], came: [] }),
);

it("exits 1 only if what came fails", () => {
  expect(between([], [BUG]).exitCode).toBe(1);
  expect(between([], [{ ...BUG, fails: false, accepted: "known" }]).exitCode).toBe(0);
  expect(between([BUG], [BUG, found("stuck", "limit", "failover")])).toMatchObject({ exitCode: 0, came: [{}] });
});

it("takes a finding that a scenario does not expect for one that fails", () => {
  const cell = (asExpected) =>
    result([{ ...BUG, fails: false }], {
      expected: asExpected ? { overlap: "bug" } : {},
      asExpected,
      exitCode: +!asExpected,
    });
  expect([true, false].map((is) => diff(report([result([])]), report([cell(is)])).exitCode)).toEqual([0, 1]);
});

it("lists the versions that differ, and prints names as text", () => {
  const old = report([], { versions: { node: "22", redlock: "4.2.0" } });
  const compared = diff(old, report([], { versions: { node: "22", redlock: "5.0.0", "\u001b[2J": "1" } }));
  expect(compared.versions.map(Object.values)).toEqual([
    ["redlock", "4.2.0", "5.0.0"],
    ["\u001b[2J", null, "1"],
  ]);
  expect(printed(compared)).toMatch(/redlock +4.2.0 +→ +5.0.0/);
  expect(printed(compared)).not.toContain("\u001b");
});

describe("on saved reports", () => {
  const { saved } = workbench();

  it("names a promise only if the new lock has dropped it", async () => {
    const slowWork = async (lock) =>
      readReport(await saved((lab, options) => run(lab, ["slow-work"], [lock], options)));
    const [plain, renewing] = [await slowWork("set-nx-lua"), await slowWork("watchdog")];
    expect(diff(plain, renewing)).toMatchObject({ went: [{ blame: "limit" }], unproven: [] });
    expect(droppedPromises(renewing.results[0], plain.results[0])).toEqual([
      "tells its holder when the lock is lost",
      "renews its lease",
    ]);
  });

  it("shows that a mended lock lost its bugs under the same plan, and not under another", async () => {
    const suite = await saved((lab, options) => run(lab, ["wrong-release", "gc-pause"], ["naive-del"], options));
    const replayed = async (scenario, lock) => {
      const plan = join(suite, `naive-del.${scenario}.plan.json`);
      return saved((lab, options) => replay(lab, plan, lock, options));
    };
    const [{ planDigest: ofSuite, ...cell }] = reportIn(suite).results;
    const withOtherPlan = {
      ...readReport(suite),
      results: [{ ...cell, planDigest: `${ofSuite}0`, findings: [], verdict: "held" }],
    };
    expect(diff(readReport(suite), withOtherPlan).unproven[0].doubts).toEqual(["The new run had another plan."]);

    const [old, mended] = [await replayed("wrong-release", "naive-del"), await replayed("wrong-release", "set-nx-lua")];
    const { exitCode, report } = await locklab(["diff", old, join(mended, "report.json"), "--json"]);
    expect(report.went.map(({ check }) => check).sort()).toEqual(["foreign-release", "overlap"]);
    expect(exitCode).toBe(0);
    expect((await locklab(["diff", mended, old])).exitCode).toBe(1);

    // As an earlier version saved the replay of a search's plan.
    const [{ planDigest, permits, declares, promises, ...earlier }] = reportIn(old).results;
    writeFileSync(
      join(old, "report.json"),
      JSON.stringify({ ...reportIn(old), results: [{ ...earlier, scenario: null }] }),
    );
    expect(diff(readReport(old), readReport(mended)).went).toHaveLength(2);
    const other = diff(readReport(old), readReport(await replayed("gc-pause", "set-nx-lua")));
    expect(other.went).toEqual([]);
    expect(other.unproven[0].doubts).toEqual(["The new run had another plan."]);
  });
});

it.each([
  ["{", /not valid JSON/],
  ["[]", /not a valid report/],
  [JSON.stringify({ format: 1, exitCode: 2, error: "No.", results: [] }), /holds the error/],
  [JSON.stringify(report([], { format: 2 })), /reads format 1/],
  [JSON.stringify(report([], { command: "margins" })), /only the reports of test, run, replay and check/],
  [JSON.stringify(report([result([], { verdict: "violated" })])), /does not go with its findings/],
])("refuses %s", (text, cause) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "report.json"), text);
  expect(() => readReport(folder)).toThrow(cause);
});

it("exits 2 for a folder with no report", async () =>
  expectOneLine(await locklab(["diff", ".", "."]), /report.json cannot be read/));
