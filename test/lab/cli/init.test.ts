import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { describe, expect, it } from "vitest";
import { locklab } from "../../support/cli.js";
import { project } from "../../support/project.js";

const manifest = (...names: string[]): string =>
  JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, "latest"])) });

/** A project with the lab and these packages, each taken from one of our own dependencies. */
function projectWith(packages: Record<string, string>): string {
  const links = Object.entries(packages).map(([name, ours]) => [`node_modules/${name}`, `node_modules/${ours}`]);
  return project(
    { "package.json": manifest(...Object.keys(packages)) },
    { "node_modules/locklab": ".", ...Object.fromEntries(links) },
  );
}

describe("locklab init", () => {
  it.each<[string, string | null, Record<string, string>]>([
    ["redis-semaphore", "redis-semaphore", { "redis-semaphore": "redis-semaphore", ioredis: "ioredis" }],
    ["redlock 4", "redlock", { redlock: "redlock4", ioredis: "ioredis5" }],
    ["redlock 5", "redlock", { redlock: "redlock", ioredis: "ioredis5" }],
    ["a fork", "@sesamecare-oss/redlock", { "@sesamecare-oss/redlock": "@sesamecare-oss/redlock", ioredis: "ioredis" }],
    ["bare ioredis", null, { ioredis: "ioredis" }],
    ["bare node-redis 4", null, { redis: "redis4" }],
    ["bare node-redis 5", null, { redis: "redis" }],
  ])("writes an adapter that works for %s", async (_, library, packages) => {
    const cwd = projectWith(packages);
    const { report } = await locklab(["init", "--json"], { cwd });
    const next = ["npx locklab test test/my-lock.ts", "node --test test/my-lock.test.mjs"];
    expect(report).toMatchObject({ library, next });
    const calm = await locklab(["run", "calm", "--lock", report.adapter, "--json"], { cwd });
    expect(calm.report.results).toMatchObject([{ verdict: "held" }]);
  });

  it.each([
    ["node:test", {}, "test/my-lock.test.mjs", []],
    ["vitest", { vitest: "vitest" }, "node_modules/vitest/vitest.mjs", ["run"]],
  ])("writes a test that passes under %s", async (_, packages, script, args) => {
    const cwd = projectWith({ ioredis: "ioredis", ...packages });
    await locklab(["init"], { cwd });
    await execaNode(script, args, { cwd });
    expect(JSON.parse(readFileSync(join(cwd, "locklab-report/report.json"), "utf8"))).toMatchObject({ exitCode: 0 });
  });

  it("works from a subfolder, goes by the range before an install, and says what to install", async () => {
    const folder = project({ "package.json": '\uFEFF{ "dependencies": { "redlock": "^4.2.0" } }', "src/a.ts": "" });
    const { stdout, exitCode } = await locklab(["init"], { cwd: join(folder, "src") });
    expect(exitCode).toBe(0);
    expect(stdout).toContain("npm install --save-dev locklab ioredis\n  npx locklab test ../test/my-lock.ts");
    expect(readFileSync(join(folder, "test/my-lock.ts"), "utf8")).toContain('name: "redlock-4"');
  });

  it.each(["redlock-universal", "@microfleet/ioredis-lock", "@verrou/core", "node-redisson", "simple-redis-mutex"])(
    "prefers %s to the client beneath it",
    async (library) => {
      const cwd = project({ "package.json": manifest("ioredis", "redis", library) });
      await locklab(["init"], { cwd });
      expect(readFileSync(join(cwd, "test/my-lock.ts"), "utf8")).toContain(`from "${library}"`);
    },
  );

  it("writes nothing if one of its files is there", async () => {
    const cwd = project({ "package.json": "{}", "test/my-lock.test.mjs": "mine" });
    const { stderr, exitCode } = await locklab(["init"], { cwd });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("test/my-lock.test.mjs is already there")]);
    expect(readFileSync(join(cwd, "test/my-lock.test.mjs"), "utf8")).toBe("mine");
    expect(existsSync(join(cwd, "test/my-lock.ts"))).toBe(false);
  });

  it.each<[Record<string, string>, string]>([
    [{}, "There is no package.json"],
    [{ "package.json": "{" }, "package.json cannot be read"],
    [{ "package.json": '{ "dependencies": [] }' }, "is not a valid package.json"],
    [{ "package.json": "{}", test: "a file" }, "test/my-lock.ts cannot be written"],
  ])("refuses %j", async (files, message) => {
    const { report, exitCode } = await locklab(["init", "--json"], { cwd: project(files) });
    expect([exitCode, report.error]).toEqual([2, expect.stringContaining(message)]);
  });
});
