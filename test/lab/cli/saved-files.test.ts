import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { expectNoSecretIn } from "../../reports/no-secret.js";
import { expectOneLine, locklab, scratchFolder } from "../../support/cli.js";

// These files were saved by a release and must never be regenerated: users have ones like them.
const SAVED = [
  ["format-1/naive-del.wrong-release", "foreign-release"],
  ["format-1/fenced.failover", "token-order"],
];

test.each(
  SAVED.flatMap(([stem, check]) => [
    ["replay", `${stem}.plan.json`, check],
    ["check", `${stem}.history.json`, check],
  ]),
)("%s %s still shows %s", async (command, file, check) => {
  const { report } = await locklab([command, resolve("test/fixtures/saved", file), "--json"]);
  expect(report.results[0].findings.map((finding) => finding.check)).toContain(check);
});

test("a plan past the totals is refused, whichever version it names", async () => {
  const saved = JSON.parse(readFileSync(`test/fixtures/saved/${SAVED[0][0]}.plan.json`, "utf8"));
  const tasks = Array(26).fill({ holdMs: 1, rounds: 10_000, start: { on: "time", atMs: 1 } });
  saved.plan.clients.push({ name: "Z", tasks });
  saved.plan.faults.push({ kind: "kill", client: "Z", when: { on: "time", atMs: 0 } });
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "big.json"), JSON.stringify({ ...saved, versions: { locklab: "0.1.0" } }));
  expectOneLine(await locklab(["replay", "big.json"], { cwd }), /calls, and the limit is 250,000/);
});

const fixture = (name: string): string => resolve("test/fixtures/saved/format-1", name);

test("the shards of a search still merge", async () => {
  const { report } = await locklab(["merge", fixture("shards"), "--json"]);
  expect(report).toMatchObject({ exitCode: 1, mergedShards: 2, results: [{ trials: 2 }] });
});

test("a shard that holds its command merges, and the merged report has nothing of that", async () => {
  expect(readFileSync(fixture("exec-shard/report.json"), "utf8")).toContain("A=qzleading");
  const { report, cwd, stdout } = await locklab(["merge", fixture("exec-shard"), "--out", "out", "--json"]);
  expect(report.results[0].findings.map(({ check }) => check)).toContain("foreign-release");
  expectNoSecretIn(join(cwd, "out"), ["qzleading", "qzflag"], stdout);
  const refused = await locklab(["replay", fixture("exec-shard/fixture-blabs.wrong-release.plan.json")]);
  expect(refused.stderr).toMatch(/Give it again: .* --exec '<the command that starts your lock>'$/);
});

test("a history of a row on PostgreSQL keeps its finding", async () => {
  const { report } = await locklab(["check", fixture("postgres-row.gc-pause.history.json"), "--json"]);
  expect(report.results[0].findings).toMatchObject([{ check: "overlap", blame: "limit", cause: "pause" }]);
});

test("a history that leaves open which of two keys is the lock blames nobody, and says so", async () => {
  const { report } = await locklab(["check", fixture("noted.slow-grant.history.json"), "--json"]);
  expect(report.results[0].reason).toContain("cannot tell");
  expect(report.results[0].findings.map(({ blame }) => blame)).not.toContain("bug");
});
