// A user's test file, which jest.test.ts copies into a project that has the package.
const { readFileSync, writeFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const lab = require("locklab");

jest.useFakeTimers();

writeFileSync(
  "lock.js",
  `const { Redis } = require("ioredis");
  const { defineLock } = require("locklab");
  module.exports = defineLock({
    name: process.env.LOCK_NAME ?? "unnamed",
    connect({ servers, ttlMs }) {
      const redis = new Redis(servers[0]);
      return {
        async withLock(key, work) {
          if (!(await redis.set(key, "1", "PX", ttlMs, "NX"))) return;
          await work().finally(() => redis.del(key));
        },
        close: () => redis.disconnect(),
      };
    },
  });`,
);

test("has all that the ES module has", () => {
  expect(Object.keys(lab).sort()).toEqual(JSON.parse(process.env.EXPORTS));
});

test("finds the bug in a lock that is written with require, and replays it", async () => {
  process.env.LOCK_NAME = "required";
  const error = await lab.checkLock(pathToFileURL("lock.js"), { trials: 200, workers: 1 }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(lab.LockCheckError);
  expect(error.message).toContain("foreign-release");
  expect(error.report).toStrictEqual(JSON.parse(readFileSync("locklab-report/report.json", "utf8")));
  const [{ lock, findings }] = error.report.results;
  expect(lock).toBe("required");
  const { replay } = findings.find(({ check }) => check === "foreign-release");
  const mended = pathToFileURL("test/my-lock.ts");
  expect(await lab.checkPlan(replay, { lock: mended, failOn: "bug", workers: 1 })).toMatchObject({ exitCode: 0 });
}, 120_000);

test("rejects bad input with a UsageError", async () => {
  const error = await lab.checkHistory([pathToFileURL("missing.jsonl")]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(lab.UsageError);
  expect(error.message).toContain("missing.jsonl");
}, 120_000);
