import { symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { folderWithEditedLock, locklab, scratchFolder } from "../../support/cli.js";
import { workbench } from "../../support/shards.js";

const { searched } = workbench();

async function tested(folder: string, options = {}) {
  const { results, exitCode } = await searched(join(folder, "lock.ts"), options);
  const [result] = results;
  return { exitCode, result, bugs: result.findings.filter(({ blame }) => blame === "bug") };
}

it("finds a lock that gives up when its client reports a refused connection", async () => {
  const onError = `redis.on("error", ({ code }) => code === "ECONNREFUSED" && process.exit(1));\n    return {`;
  const cwd = folderWithEditedLock("set-nx-lua", "return {", onError);
  const { bugs } = await tested(cwd, { trials: 250 });
  expect(bugs).toMatchObject([{ check: "crash", summary: expect.stringContaining("The server went down") }]);
});

it("finds a script's undeclared key in a Cluster, though the default name puts it on the same master", async () => {
  const counting = (before: string) =>
    folderWithEditedLock(
      "set-nx-lua",
      before,
      `await redis.eval('return redis.call("INCR", KEYS[1] .. ":token")', 1, key);${before}`,
    );
  const options = { deployment: "cluster", trials: 40 };
  const granted = await tested(counting("try {"), options);
  expect(granted.bugs).toContainEqual(
    expect.objectContaining({
      check: "unreleased",
      summary: expect.stringContaining("non local key"),
      fix: expect.stringContaining("hash tag"),
    }),
  );
  const { result, exitCode } = await tested(counting("const owner"), options);
  expect([exitCode, result.reason]).toEqual([3, expect.stringContaining("non local key")]);
});

it("runs node-redis's Sentinel client, through a failover", async () => {
  const cwd = scratchFolder();
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"), "junction");
  writeFileSync(
    join(cwd, "lock.ts"),
    `import { setTimeout as sleep } from "node:timers/promises";
    import { defineLock } from "locklab";
    import { createSentinel } from "redis6";
    export default defineLock({
      name: "through-sentinel",
      deployments: ["sentinel"],
      async connect({ servers, masterName, ttlMs }) {
        const redis = await createSentinel({ name: masterName, sentinelRootNodes: servers }).on("error", () => {}).connect();
        return {
          async withLock(key, work) {
            const owner = crypto.randomUUID();
            while (!(await redis.set(key, owner, { PX: ttlMs, NX: true }))) await sleep(200);
            await work().finally(() => redis.delEx(key, { condition: "IFEQ", matchValue: owner }));
          },
          close: () => redis.destroy(),
        };
      },
    });`,
  );
  const { report } = await locklab(["run", "calm", "failover", "--lock", "lock.ts", "--json"], { cwd });
  expect(report.results.map(({ findings, verdict }) => [verdict, findings[0]?.cause])).toEqual([
    ["held", undefined],
    ["violated", "failover"],
  ]);
});

it.each(["sentinel", "cluster"])(
  "finds that a renewing lock does not survive a failover under %s",
  async (deployment) => {
    const cwd = folderWithEditedLock("watchdog", "renews: true,", 'renews: true, survives: ["failover"],');
    const { bugs } = await tested(cwd, { deployment, trials: 300 });
    expect(bugs).toContainEqual(expect.objectContaining({ check: "overlap", cause: "failover" }));
  },
);

it("gives one cause for a lock that takes READONLY for a grant, also among calls on one client", async () => {
  const trusting = '"NX").catch((error) => /READONLY/.test(error.message))';
  const { bugs } = await tested(folderWithEditedLock("watchdog", '"NX")', trusting));
  expect([...new Set(bugs.map(({ cause }) => cause))]).toEqual(["no-grant"]);
});

it("tells that a renewal by SET took the expiry away", async () => {
  const cwd = folderWithEditedLock(
    "watchdog",
    'redis.call("PEXPIRE", KEYS[1], ARGV[2])',
    'redis.call("SET", KEYS[1], ARGV[1]) and 1',
  );
  const { bugs } = await tested(cwd, { trials: 250 });
  expect(bugs.filter(({ check }) => check === "stuck")).toMatchObject([
    { cause: "no-expiry", summary: expect.stringContaining("lost its expiry to a script") },
  ]);
});

it("quotes the error that kept every caller out", async () => {
  const swallowing = 'if (!(await redis.call("WAITAOF", 1, 0, 10).catch(() => 0))) return;\n const owner';
  const { result } = await tested(folderWithEditedLock("set-nx-lua", "const owner", swallowing));
  expect(result.reason).toMatch(/The first error was: WAITAOF.*appendonly/);
});
