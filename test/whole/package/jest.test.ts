import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import * as lab from "../../../lab/index.js";
import { boundSearchIn } from "../../support/project.js";
import { install, tarball, typeCheck } from "./support.js";

const JESTS = ["29.7.0", "30.5.2"];

describe("a CommonJS project", () => {
  const cwd = mkdtempSync(join(tmpdir(), "jest-test-"));
  const env = { NODE_OPTIONS: "", EXPORTS: JSON.stringify(Object.keys(lab).sort()) };
  const project = execa({ cwd, env, preferLocal: true });

  let next: string[];

  beforeAll(async () => {
    writeFileSync(join(cwd, "package.json"), "{}");
    await install({ cwd, env }, [await tarball(cwd), `jest@${JESTS[0]}`]);
    ({ next } = JSON.parse((await project`locklab init --json`).stdout));
    boundSearchIn(join(cwd, "test/my-lock.test.js"));
  }, 300_000);
  afterAll(() => rmSync(cwd, { recursive: true, force: true }));

  it("is given a Jest test by init", () => {
    expect(next.at(-1)).toBe("npx jest --config={} test/my-lock.test.js");
  });

  it.each(JESTS)("passes that test under Jest %s, and one that uses every check", async (version) => {
    if (version !== JESTS[0]) await install({ cwd, env }, [`jest@${version}`]);
    copyFileSync("test/whole/package/jest-project.cjs", join(cwd, "checks.test.js"));
    const { stdout } = await project`jest --runInBand --json`;
    expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 4, numTotalTests: 4 });
  });

  it("has types for require, and outside Jest gets the ES module itself", async () => {
    const use = `import { checkLock, defineLock, LockCheckError, type Report } from "locklab";
      export const report: Promise<Report> = checkLock("my-lock.ts", { trials: 1 });
      export const reportOf = (error: unknown) => error instanceof LockCheckError && (error satisfies LockCheckError).report;
      // @ts-expect-error: a lock has connect()
      defineLock({ name: "x" });`;
    writeFileSync(join(cwd, "use.ts"), use);
    expect(await typeCheck(cwd, "node16", "use.ts")).toMatchObject({ exitCode: 0, stdout: "" });
    const compare =
      'import("locklab").then(({ UsageError }) => console.log(UsageError === require("locklab").UsageError))';
    expect((await project`node -e ${compare}`).stdout).toContain("true");
  });
});
