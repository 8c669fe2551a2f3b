import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { expectOneLine, locklab, scratchFolder } from "../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../support/real-servers.js";

const MEGABYTE = 2 ** 20;

/** A file system of its own. The test is skipped where none can be mounted. */
function smallDisk(skip) {
  skip(process.platform !== "linux" || process.getuid() !== 0, "only root on Linux can mount a tmpfs");
  const disk = scratchFolder();
  const { failed, stderr } = execaSync("mount", ["-t", "tmpfs", "-o", `size=${MEGABYTE}`, "tmpfs", disk], {
    reject: false,
  });
  skip(failed, `a tmpfs cannot be mounted: ${stderr}`);
  onTestFinished(() => void execaSync("umount", [disk]));
  return {
    disk,
    fill: () => expect(() => writeFileSync(join(disk, "ballast"), Buffer.alloc(2 * MEGABYTE))).toThrow("ENOSPC"),
  };
}

test("a full disk is told with the verdict, and the earlier report stays", async ({ skip }) => {
  const { disk, fill } = smallDisk(skip);
  const out = join(disk, "report");
  const contents = () => readdirSync(out).map((name) => [name, readFileSync(join(out, name), "utf8")]);
  const run = (...more) => locklab(["run", "wrong-release", "--lock", "naive-del", "--out", out, ...more]);
  await run("--seed", "1");
  const earlier = contents();
  fill();

  const [plain, json, soak] = await Promise.all([run(), run("--json"), run("--time", "8h")]);
  for (const { exitCode, stderr } of [plain, json, soak]) {
    expect(stderr).toContain(`cannot be written to ${out}: the disk is full`);
    expect(exitCode).toBe(2);
  }
  for (const { stdout } of [plain, soak]) expect(stdout).toContain("1 showed a bug");
  expect(json.report).toMatchObject({ exitCode: 2, results: [{ verdict: "violated" }] });
  // It must not point at the earlier run's files.
  for (const { stdout } of [plain, json]) expect(stdout).not.toMatch(/plan\.json|history\.json|report\.html/);
  expect(contents()).toEqual(earlier);
});

test("an unwritable --out is told before the search", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "file"), "mine");
  const run = await locklab(["test", "fenced", "--trials", "1000000000", "--out", "file/report"], { cwd });
  expectOneLine(run, /cannot be written to file\/report: ENOTDIR.*--out/);
});

describeWithPrograms(REAL_ENGINE, "on real servers", () => {
  test("a full TMPDIR gives no verdict, and says why", async ({ skip }) => {
    const { disk, fill } = smallDisk(skip);
    fill();
    const line = "run clock-jump --lock set-nx-lua --engine real".split(" ");
    const run = await locklab(line, { env: { TMPDIR: disk } });
    expectOneLine(run, /no space left on device.*set TMPDIR/);
    expect(readdirSync(disk)).toEqual(["ballast"]);
  });
});
