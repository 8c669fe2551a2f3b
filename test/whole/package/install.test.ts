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

/** Each as the README says. */
const SOURCES = {
  "what npm pack makes": async (folder: string) => [await tarball(folder)],
  "a git URL": async () => ["--allow-git=root", `git+${pathToFileURL(resolve("."))}`],
};

describe.each(NODES.flatMap((node) => Object.keys(SOURCES).map((source) => ({ node, source }))))(
  "$source, under npm 12 on $node",
  ({ node, source }) => {
    const cwd = mkdtempSync(join(tmpdir(), "package-test-"));
    const env = { PATH: [dirname(node), process.env.PATH].join(delimiter), NODE_OPTIONS: "", NO_COLOR: "1" };
    const project = execa({ cwd, env, reject: false });
    const bin = join(cwd, "node_modules/.bin/locklab");
    const locklab = (...args: string[]) => project(bin, args);

    beforeAll(async () => {
      writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
      await install({ cwd, env }, await SOURCES[source](cwd));
      copyFileSync("examples/ioredis.ts", join(cwd, "my-lock.ts"));
    }, 300_000);
    afterAll(() => rmSync(cwd, { recursive: true, force: true }));

    it("brings no optional package, and says which one a lock needs", async () => {
      expect(readdirSync(join(cwd, "node_modules")).filter((name) => OPTIONAL.includes(name))).toEqual([]);
      expect(readdirSync(join(cwd, "node_modules/locklab/examples/exec"), { recursive: true }).join()).not.toMatch(
        /venv|target/,
      );
      expect((await locklab("list")).stdout).toContain("postgres-advisory");
      expect(await locklab("test", "etcd")).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining("npm install --save-dev etcd3"),
      });
    });

    it("runs the suite and a user's lock", async () => {
      // Both sources give the same files, so one runs the whole suite.
      const scenarios = source.includes("git") ? ["wrong-release"] : [];
      expect(await locklab("run", ...scenarios)).toMatchObject({
        exitCode: 0,
        stdout: expect.stringMatching(/All\sas\sexpected/),
      });
      const { versions, results } = JSON.parse(
        (await locklab("test", "my-lock.ts", "--trials", "200", "--json")).stdout,
      );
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
  },
);
