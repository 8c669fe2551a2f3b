import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { folderWithEditedLock, locklab, scratchFolder } from "../../support/cli.js";
import { workbench } from "../../support/shards.js";

const { searched } = workbench();

async function cells(...args) {
  const { report, exitCode } = await locklab(["run", ...args, "--json"]);
  expect(exitCode).toBe(0);
  return report.results;
}

const checksOf = ({ findings }) => findings.map(({ check }) => check);

test("a user's scenario runs, and is held to its expected outcomes", async () => {
  const results = await cells(resolve("examples/scenarios/brownout.ts"), "--lock", "set-nx-lua", "--lock", "watchdog");
  expect(results.map(({ verdict, asExpected }) => [verdict, asExpected])).toEqual([
    ["violated", true],
    ["held", true],
  ]);
});

test.each([
  ["export default 5", /is not a scenario/],
  ['export default { name: "x", title: "", plan() { throw new Error("oops") } }', /plan\(\) of scenario x threw: oops/],
  [
    'export default { name: "x", title: "", plan: () => ({ clients: [], faults: [] }) }',
    /plan of scenario x is not valid: clients/,
  ],
])("a broken scenario is explained: %s", async (source, cause) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "mine.mjs"), source);
  const { exitCode, stderr } = await locklab(["run", "./mine.mjs", "--lock", "fenced"], { cwd });
  expect(stderr).toMatch(cause);
  expect(exitCode).toBe(2);
});

test("every scenario gives a user's lock a verdict, or says why it does not apply", async () => {
  const results = await cells("--lock", resolve("examples/node-redis.ts"));
  expect(results.filter(({ verdict }) => verdict === "inconclusive")).toEqual([]);
  const skipped = results.filter(({ verdict }) => verdict === "not-applicable");
  expect(skipped.map(({ scenario }) => scenario)).toEqual(["split-brain", "cluster-failover", "minority-down"]);
  expect(skipped[0].reason).toBe("It does not say that it connects to Sentinel.");
});

test.each(["sentinel", "cluster"])(
  "under %s, a failover loses a lease that outlasts the election",
  async (deployment) => {
    const [calm, failover, restart] = await cells(
      "calm",
      "failover",
      "restart-empty",
      "--lock",
      "set-nx-lua",
      "--deployment",
      deployment,
    );
    expect([calm.verdict, restart.verdict]).toEqual(["held", "not-applicable"]);
    expect(failover.findings[0]).toMatchObject({ check: "overlap", cause: "failover" });
  },
);

test("lost updates are told as damage, and the version guard prevents them", async () => {
  const [open] = await cells("gc-pause", "--lock", "watchdog");
  expect(open.findings.at(-1).damage).toEqual({ inStock: 100, sales: 2, left: 99, sold: 101 });
  const [guarded] = await cells("gc-pause", "--lock", "watchdog", "--guard", "version");
  expect(checksOf(guarded)).toEqual(["overlap"]);
});

test("costs show starvation, and the lease that a dead holder or a lost reply leaves behind", async () => {
  const [starved, queued, dead, , lost] = await cells(
    "starvation",
    "crash-on-acquire",
    "lost-reply",
    "--lock",
    "set-nx-lua",
    "--lock",
    "fair",
  );
  expect(starved.cost.waitMs.p99).toBeGreaterThan(3 * queued.cost.waitMs.p99);
  expect(queued.cost.evenness).toBeGreaterThan(starved.cost.evenness);
  expect(queued.cost).toMatchObject({
    simulated: true,
    successRate: 1,
    acquisitions: 17,
    holdMs: { p50: 100, p99: 100 },
  });
  expect(dead.cost.recoveryMs / 1000).toBeCloseTo(1.05, 1);
  expect(lost.cost.waitMs.p50).toBeGreaterThanOrEqual(1000);
});

test.each([
  ["setnx-expire", "stuck", "no-expiry"],
  ["get-del", "foreign-release", "unchecked-release"],
  ["redlock-unchecked", "overlap", "stale-grant"],
  ["no-lock", "overlap", "no-grant"],
])("test finds the flaw of %s unaided", async (lock, check, cause) => {
  const report = await searched(lock, { trials: 300 });
  expect(report.results[0].findings).toContainEqual(expect.objectContaining({ check, cause, blame: "bug" }));
  expect(report.exitCode).toBe(1);
});

test.each([
  ["set-nx-lua", "order: 50,", "fair: true,", "unfair"],
  ["multi", 'redis.call("EXISTS", unpack(KEYS))', 'redis.call("EXISTS", KEYS[1])', "overlap"],
  [
    "reentrant",
    "redis.eval(RENEW, 1, key, hold.owner, ttlMs, --hold.count)",
    "redis.eval(RELEASE, 1, key, hold.owner)",
    "overlap",
  ],
])("what %s declares is put to the test", async (lock, careful, slip, check) => {
  const report = await searched(join(folderWithEditedLock(lock, careful, slip), "lock.ts"), { trials: 400 });
  expect(report.results[0].findings).toContainEqual(expect.objectContaining({ check, blame: "bug" }));
});
