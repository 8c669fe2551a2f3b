import { copyFileSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startWorkshop } from "../../workshop/server-process.js";
import { install, tarball, typeCheck } from "./support.js";

/** More versions of Node to try, as the paths of their programs. */
const NODES = [process.execPath, ...(process.env.LOCKLAB_NODES?.split(delimiter) ?? [])];
const OPTIONAL = ["testcontainers", "etcd3", "pg", "consul", "node-zookeeper-client"];

const optionalIn = (cwd: string) => readdirSync(join(cwd, "node_modules")).filter((name) => OPTIONAL.includes(name));

/** A project with the package, installed from a source that the README names. */
function projectWith(node: string, source: (folder: string) => Promise<string[]>) {
  const cwd = mkdtempSync(join(tmpdir(), "package-test-"));
  const PATH = [dirname(node), process.env.PATH].join(delimiter);
  const env = { PATH, NODE_OPTIONS: "", NO_COLOR: "1" };
  const bin = join(cwd, "node_modules/.bin/locklab");
  beforeAll(async () => {
    writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
    await install({ cwd, env }, await source(cwd));
    copyFileSync("examples/ioredis.ts", join(cwd, "my-lock.ts"));
  }, 300_000);
  afterAll(() => rmSync(cwd, { recursive: true, force: true }));
  const listing = (folder: string) => readdirSync(join(cwd, folder), { recursive: true }).sort();
  return { cwd, bin, listing, locklab: (...args: string[]) => execa({ cwd, env, reject: false })(bin, args) };
}

const AS_EXPECTED = { exitCode: 0, stdout: expect.stringMatching(/All\sas\sexpected/) };

describe.each(NODES)("what npm pack makes, under npm 12 on %s", (node) => {
  const { cwd, bin, listing, locklab } = projectWith(node, async (folder) => [await tarball(folder)]);

  it("brings no optional package, and says which one a lock needs", async () => {
    expect(optionalIn(cwd)).toEqual([]);
    expect(listing("node_modules/locklab/examples/exec").join()).not.toMatch(/venv|target/);
    expect((await locklab("list")).stdout).toContain("postgres-advisory");
    expect(await locklab("test", "etcd")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("npm install --save-dev etcd3"),
    });
  });

  it("runs every reference lock, every scenario and a user's lock", async () => {
    expect(await locklab("run", "wrong-release")).toMatchObject(AS_EXPECTED);
    expect(await locklab("run", "--lock", "set-nx-lua")).toMatchObject(AS_EXPECTED);
    const { versions, results } = JSON.parse((await locklab("test", "my-lock.ts", "--trials", "200", "--json")).stdout);
    expect(results).toMatchObject([{ trials: 200, exitCode: 0 }]);
    expect(`v${versions.node}`).toBe((await execa(node, ["--version"])).stdout);
  });

  it("serves the workshop", async () => {
    const workshop = await startWorkshop(cwd, bin, node);
    onTestFinished(workshop.stop);
    expect(await (await fetch(workshop.url)).text()).toContain("<script");
    const { body } = await workshop.post("api/run", { lock: "watchdog", scenario: "gc-pause" });
    expect(JSON.stringify(body)).toContain("lost-update");
  });

  it("has types that resolve, and that are not `any`", async () => {
    const use = `import { checkLock, defineLock, type Report } from "locklab";
        export const report: Promise<Report> = checkLock("my-lock.ts", { trials: 1 });
        // @ts-expect-error: a lock has connect()
        defineLock({ name: "x" });`;
    writeFileSync(join(cwd, "use.ts"), use);
    expect(await typeCheck(cwd, "nodenext", "use.ts", "my-lock.ts")).toMatchObject({ exitCode: 0, stdout: "" });
  });

  describe("and a git URL", () => {
    const fromGit = projectWith(node, async () => ["--allow-git=root", `git+${pathToFileURL(resolve("."))}`]);

    it("is built as it is installed, and runs", async () => {
      const built = ["lab/index.d.ts", "lab/index.cjs", "workshop/page/index.html"];
      expect(fromGit.listing("node_modules/locklab/dist")).toEqual(expect.arrayContaining(built));
      expect(optionalIn(fromGit.cwd)).toEqual([]);
      expect(await fromGit.locklab("run", "wrong-release", "--lock", "naive-del")).toMatchObject(AS_EXPECTED);
    });
  });
});
