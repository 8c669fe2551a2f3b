import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { describe, expect, it } from "vitest";
import { locklab } from "../../support/cli.js";
import { boundSearchIn, project } from "../../support/project.js";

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
    ["node:test", {}, "test/my-lock.test.mjs", [], "test/my-lock.test.mjs"],
    ["vitest", { vitest: "vitest" }, "node_modules/vitest/vitest.mjs", ["run"], "test/my-lock.test.ts"],
  ])("writes a test that passes under %s", async (_, packages, script, args, file) => {
    const cwd = projectWith({ ioredis: "ioredis", ...packages });
    await locklab(["init"], { cwd });
    boundSearchIn(join(cwd, file));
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

describe("locklab init --lang", () => {
  const init = async (lang: string, cwd: string) =>
    locklab(["init", "--lang", lang, "--json"], { cwd, env: { VIRTUAL_ENV: "" } });

  it.each<[string, Record<string, string>, string[], string[]]>([
    [
      "python",
      {},
      ["locklab.py", "my_lock.py", "my_lock_asyncio.py", "requirements.txt"],
      [
        "python3 -m venv .venv",
        ".venv/bin/pip install -r requirements.txt",
        "locklab test --exec '.venv/bin/python my_lock.py'",
      ],
    ],
    [
      "python",
      { "venv/pyvenv.cfg": "", "venv/bin/pip": "", "node_modules/.bin/locklab": "" },
      ["locklab.py", "my_lock.py", "my_lock_asyncio.py"],
      ["venv/bin/pip install redis", "npx locklab test --exec 'venv/bin/python my_lock.py'"],
    ],
    ["go", {}, ["locklab.go", "lock.go", "go.mod", "go.sum"], ["go build -o lock .", "locklab test --exec ./lock"]],
    [
      "go",
      { "go.mod": "", "main.go": "" },
      ["locklab/locklab.go", "locklab/lock.go"],
      [
        "go get github.com/bsm/redislock@v0.9.4",
        "go build -o locklab/lock ./locklab",
        "locklab test --exec ./locklab/lock",
      ],
    ],
    [
      "java",
      { "pom.xml": "" },
      [...["LockLab", "Lock", "Clients"].map((name) => `locklab/src/main/java/${name}.java`), "locklab/pom.xml"],
      ["mvn -q -f locklab/pom.xml package", "locklab test --exec 'java @locklab/target/lock.args'"],
    ],
  ])("writes %s beside %j, and says what to run", async (lang, there, files, next) => {
    const cwd = project(there);
    expect((await init(lang, cwd)).report).toMatchObject({ lang, files, next });
    expect(files.filter((file) => !existsSync(join(cwd, file)))).toEqual([]);
  });

  it("writes nothing if one of its files is there, or for a language that it lacks", async () => {
    const cwd = project({ "my_lock.py": "mine" });
    expect(await init("python", cwd)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("my_lock.py is") });
    expect(await init("rust", cwd)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("python, go, java") });
    expect(readdirSync(cwd)).toEqual(["my_lock.py"]);
  });
});
