import { expect, it } from "vitest";
import { folderWithEditedLock, locklab } from "../../../../support/cli.js";

const TAKING = `await redis.set(key, owner, "PX", ttlMs, "NX"))) {
          if (performance.now() > giveUpAt) return;
          await sleep(ttlMs * (0.05 + Math.random() * 0.05));
        }
        try {
          await work();
        } finally {
          await redis.eval(RELEASE, 1, key, owner);`;
const CHECKED = "if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HDEL', KEYS[1], ARGV[1]) end";

it.each([
  ["no bug", `redis.eval("${CHECKED}", 1, "locks", key, owner)`, 0],
  ["a foreign release", 'redis.hdel("locks", key)', 1],
])("finds %s in a lock that is a field with an expiry, released by %s", async (_, release, exitCode) => {
  const asField = TAKING.replace(
    /redis.set\(.*?\)/,
    'redis.call("HSETEX", "locks", "FNX", "PX", ttlMs, "FIELDS", 1, key, owner)',
  );
  const cwd = folderWithEditedLock("set-nx-lua", TAKING, asField.replace(/redis.eval\(.*\)/, release));
  const { report } = await locklab(["test", "lock.ts", "--trials", "300", "--json"], { cwd });
  const bugs = report.results[0].findings.filter(({ blame }: { blame: string }) => blame === "bug");
  expect(report.exitCode).toBe(exitCode);
  expect(bugs.some(({ check }: { check: string }) => check === "foreign-release")).toBe(exitCode === 1);
});
