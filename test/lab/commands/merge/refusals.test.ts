import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as commands from "../../../../lab/commands/commands.js";
import { merge } from "../../../../lab/commands/merge/merge.js";
import { draftOf } from "../../../../lab/commands/publish.js";
import { UsageError } from "../../../../lab/model/errors.js";
import { terminalReport } from "../../../../reports/terminal/report.js";
import { colorsFor } from "../../../../reports/terminal/style.js";
import { folderWithEditedLock } from "../../../support/cli.js";
import { placeless, reportIn, workbench } from "../../../support/shards.js";

const { saved, shards, merged, copyOf, newFolder } = workbench();

const suite =
  (lock = "naive-del", scenarios = ["calm", "wrong-release"]) =>
  (lab, options) =>
    commands.run(lab, scenarios, [lock], options);
const [first, second] = await shards(2, suite());
const searched = await shards(2, (lab, options) => commands.test(lab, "naive-del", options), { trials: 8 });
const SECOND = { shard: { index: 2, count: 2 } };
const HISTORY = "naive-del.wrong-release.history.json";

function edited(folder: string, edit: (report) => unknown) {
  const copy = copyOf(folder);
  const report = reportIn(copy);
  edit(report);
  writeFileSync(join(copy, "report.json"), JSON.stringify(report));
  return copy;
}

async function expectRefusal(paths: string[], cause: RegExp) {
  await expect(merged(paths)).rejects.toMatchObject({ name: "UsageError", message: expect.stringMatching(cause) });
}

test("a missing shard, a repeated one, and a folder with none are refused", async () => {
  await expectRefusal([first], /Shard 2\/2 is missing/);
  await expectRefusal([first, second, copyOf(first)], /Shard 1\/2 is given more than once/);
  await expectRefusal([first, newFolder()], /no report\.json in/);
  await expectRefusal([first, "nowhere"], /nowhere cannot be read/);
  expect(() => merge([first, second], second)).toThrow(/would replace/);
});

test.each([
  [{ seed: 7 }, /--seed \(42 and 7\)/],
  [{ trials: 2 }, /--trials \(not given and 2\)/],
  [{ ttlMs: 2000 }, /--ttl/],
  [{ guard: "version" }, /--guard/],
  [{ failOn: "none" }, /--fail-on/],
  [{ env: { SECRET: "hunter2" } }, /--env/],
  [{ shard: { index: 2, count: 3 } }, /number of shards/],
])("a shard that ran with %j is of another run", async (options, cause) => {
  const other = await saved(suite(), { ...SECOND, ...options });
  await expectRefusal([first, other], cause);
  expect(JSON.stringify(reportIn(other))).not.toContain("hunter2");
});

test("so is one of another command, lock, scenario or version, and a whole run is no shard", async () => {
  await expectRefusal([first, searched[1]], /the command/);
  await expectRefusal([first, await saved(suite("fenced"), SECOND)], /the locks \(naive-del and fenced\)/);
  await expectRefusal([first, await saved(suite("naive-del", ["calm", "gc-pause"]), SECOND)], /the scenarios/);
  await expectRefusal([first, edited(second, ({ versions }) => (versions.ioredis = "1.0.0"))], /version of ioredis/);
  await expectRefusal([first, await saved(suite())], /ran without --shard/);
  await expectRefusal([(await merged([first, second])).files.json], /already merged/);
});

test("shards that ran or confirmed on different servers are of different runs", async () => {
  const onValkey = edited(second, ({ results }) => (results[0].server = "Valkey 9.1.0"));
  await expectRefusal([first, onValkey], /the server \(Redis [\d.]+ and Valkey 9\.1\.0\)/);
  const confirmedOn = (folder, server) => edited(folder, ({ results }) => (results[0].findings[0].server = server));
  const parts = await shards(2, suite("naive-del", ["gc-pause", "wrong-release"]));
  await expectRefusal(
    [confirmedOn(parts[0], "Redis 7.0.15"), confirmedOn(parts[1], "Redis 8.8.0")],
    /the server \(Redis 7\.0\.15 and Redis 8\.8\.0\)/,
  );
});

test("a lock is known by its code, wherever that lies", async () => {
  const lockWith = (text) =>
    join(folderWithEditedLock("naive-del", "export default", `${text}export default`), "lock.ts");
  const one = await saved(suite(lockWith("")), { shard: { index: 1, count: 2 } });
  expect((await merged([one, await saved(suite(lockWith("")), SECOND)])).results).toHaveLength(2);
  await expectRefusal([one, await saved(suite(lockWith("globalThis.edited = 1;\n")), SECOND)], /the lock's code/);
});

test("an unfinished shard leaves the whole unfinished", async () => {
  const report = await merged([first, edited(second, (report) => (report.unfinished = "running"))]);
  expect([report.unfinished, report.exitCode]).toEqual(["running", 3]);
});

test("a finding's files are read beside the report, and nowhere else", async () => {
  const outside = join(newFolder(), HISTORY);
  const pointing = edited(second, ({ results }) => {
    for (const finding of results[0].findings) finding.history = outside;
  });
  renameSync(join(pointing, HISTORY), outside);
  await expectRefusal([first, pointing], /history\.json cannot be read/);
  symlinkSync(outside, join(pointing, HISTORY));
  await expectRefusal([first, pointing], /is a link/);

  rmSync(join(pointing, HISTORY));
  writeFileSync(join(pointing, HISTORY), readFileSync(outside, "utf8").replace('"seed":42', '"seed":43'));
  await expectRefusal([first, pointing], /are not those that/);
});

test("a report reads the same in UTF-16 with CRLF, as PowerShell saves it", async () => {
  const copy = copyOf(second);
  const text = readFileSync(join(copy, "report.json"), "utf8").replaceAll("\n", "\r\n");
  writeFileSync(join(copy, "shard.json"), `\ufeff${text}`, "utf16le");
  expect(placeless(await merged([first, join(copy, "shard.json")]))).toEqual(placeless(await merged([first, second])));
});

const pathsIn = (value, path = []) =>
  typeof value === "object" && value
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];

test.each([
  ["suite", [first, second]],
  ["search", searched],
])("a %s's report that is damaged anywhere is refused in words, or still gives a report", async (_, [kept, other]) => {
  const text = readFileSync(join(other, "report.json"), "utf8");
  const copy = copyOf(other);
  const { files } = reportIn(other);
  const paths = pathsIn(JSON.parse(text)).filter((path) => !path.includes("story") || path.at(-2) === "0");
  const changed = fc.tuple(
    fc.constantFrom(...paths),
    fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined, freq: 3 }),
  );
  const damaged = fc.oneof(
    { arbitrary: fc.nat(text.length - 3).map((length) => text.slice(0, length)), weight: 1 },
    {
      arbitrary: changed.map(([path, value]) => {
        const report = JSON.parse(text);
        path.slice(0, -1).reduce((parent, key) => parent[key], report)[path.at(-1)] = value;
        return JSON.stringify(report);
      }),
      weight: 9,
    },
  );
  const outcomes = new Set();
  const property = fc.property(damaged, (json) => {
    writeFileSync(join(copy, "report.json"), json);
    try {
      const { findings, failOn } = merge([kept, copy], "unused");
      expect(findings.results.at(-1).verdict).toBe("violated");
      expect(terminalReport({ ...draftOf(findings, failOn), files }, colorsFor(false))).toContain("naive-del");
      outcomes.add("merged");
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      outcomes.add("refused");
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
  expect(outcomes.size).toBe(2);
});
