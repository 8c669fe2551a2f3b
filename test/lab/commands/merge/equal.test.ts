import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as commands from "../../../../lab/commands/commands.js";
import { kindKey } from "../../../../lab/model/finding.js";
import { cellsOf, isDealtTo, shareOf } from "../../../../lab/model/shard.js";
import { headline } from "../../../../reports/headline.js";
import { folderWithEditedLock } from "../../../support/cli.js";
import { placeless, reportIn, workbench } from "../../../support/shards.js";

const { saved, shards, merged } = workbench();

const suite = (scenarios, locks) => (lab, options) => commands.run(lab, scenarios, locks, options);
const search = (lock) => (lab, options) => commands.test(lab, lock, options);
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

test("every trial and every cell falls to exactly one shard", () => {
  const size = fc.integer({ min: 0, max: 12 });
  const property = fc.property(size, size, fc.integer({ min: 1, max: 15 }), (rows, columns, count) => {
    const all = upTo(count).map((at) => ({ index: at + 1, count }));
    const places = all.flatMap((shard) => cellsOf(shard, upTo(rows), upTo(columns)).map(({ place }) => place));
    expect(places.sort((first, second) => first - second)).toEqual(upTo(rows * columns));
    for (const shard of all) expect(shareOf(shard, rows)).toBe(upTo(rows).filter((at) => isDealtTo(shard, at)).length);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["by scenario", 2, ["gc-pause", "wrong-release", "minority-down"], ["naive-del", "watchdog"], [4, 2]],
  ["by lock, with one shard idle", 3, ["wrong-release"], ["naive-del", "watchdog"], [1, 1, 0]],
])("a suite split %s merges into the unsharded one, histories and all", async (_, count, scenarios, locks, sizes) => {
  const options = { trials: 2, failOn: "bug" };
  const whole = await saved(suite(scenarios, locks), options);
  const parts = await shards(count, suite(scenarios, locks), options);
  expect(parts.map((part) => reportIn(part).results.length)).toEqual(sizes);

  const report = await merged(parts.toReversed());
  expect(placeless(report)).toEqual({ ...placeless(reportIn(whole)), mergedShards: count });
  expect(report.exitCode).toBe(1);
  const read = (path) => JSON.parse(readFileSync(path, "utf8"));
  for (const { replay, history } of report.results.flatMap(({ findings }) => findings))
    for (const path of [replay, history]) expect(read(path)).toEqual(read(join(whole, basename(path))));
  expect(readFileSync(report.files.junit, "utf8").replaceAll(/\/\S+part-\w+/g, "")).toBe(
    readFileSync(join(whole, "junit.xml"), "utf8").replaceAll(/\/\S+part-\w+/g, ""),
  );
});

/** All of a search but the choice of the plan that shows each finding. */
function gistOf({ exitCode, results: [{ findings, ...result }] }) {
  const kinds = findings.map((finding) => [kindKey(finding), [finding.occurrences, finding.accepted, finding.fails]]);
  return { exitCode, result, kinds: Object.fromEntries(kinds) };
}

const kindsIn = (report) => report.results[0].findings.map(kindKey);

test("a search that goes past its sweep merges into the unsharded one", async () => {
  const accept = JSON.stringify(["foreign-release", "hang"].map((check) => ({ check, reason: "known" })));
  const file = join(folderWithEditedLock("naive-del", "defineLock({", `defineLock({ accept: ${accept},`), "lock.ts");
  const trials = reportIn(await saved(search(file), { trials: 1 })).results[0].coverage.sweepSize + 21;
  const whole = reportIn(await saved(search(file), { trials }));
  const parts = await shards(2, search(file), { trials });
  const report = await merged(parts);

  expect(gistOf(placeless(report))).toEqual(gistOf(whole));
  expect(whole.results[0].coverage.random).toBeGreaterThan(0);
  expect(whole.results[0].unusedAccepts).toHaveLength(1);
  expect(reportIn(parts[0]).results[0].unusedAccepts).toBeUndefined();
  const { replay } = report.results[0].findings[0];
  expect(join(dirname(replay), JSON.parse(readFileSync(replay, "utf8")).lock.fileFromPlan)).toBe(file);
});

test("a limit that one shard shows is dropped where another has the bug behind it", async () => {
  const whole = reportIn(await saved(search("no-lock"), { trials: 6 }));
  const parts = await shards(6, search("no-lock"), { trials: 6 });
  const shadows = parts.flatMap((part) => kindsIn(reportIn(part))).filter((kind) => !kindsIn(whole).includes(kind));
  expect(shadows).not.toEqual([]);
  expect(gistOf(placeless(await merged(parts)))).toEqual(gistOf(whole));
});

test("a shard with no trial passes without saying that the lock held", async () => {
  const parts = await shards(2, search("fenced"), { trials: 1 });
  const idle = reportIn(parts[1]);
  expect([idle.exitCode, idle.results[0].verdict]).toEqual([0, "not-applicable"]);
  expect(headline(idle)).toMatch(/^Shard 2 of 2 only.*none falls to this shard/);
  expect(gistOf(placeless(await merged(parts)))).toEqual(
    gistOf(reportIn(await saved(search("fenced"), { trials: 1 }))),
  );
});
