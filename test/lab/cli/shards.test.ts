import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectOneLine, folderWithEditedLock, locklab, scratchFolder } from "../../support/cli.js";

test("shards come back as artifacts, merge, and replay from the merged folder", async () => {
  const cwd = folderWithEditedLock("naive-del", "defineLock({", "defineLock({");
  const shard = (index) =>
    locklab(["run", "calm", "wrong-release", "--lock", "lock.ts", "--shard", `${index}/2`, "--out", `out/${index}`], {
      cwd,
    });
  const [first, second] = await Promise.all([1, 2].map(shard));
  expect([first.exitCode, second.exitCode]).toEqual([0, 1]);
  expect(first.stdout).toContain("Shard 1 of 2 only");
  renameSync(join(cwd, "out"), join(cwd, "artifacts"));

  const { exitCode, report } = await locklab(["merge", "artifacts", "--json"], { cwd });
  expect(exitCode).toBe(1);
  expect(report.results.map(({ verdict }) => verdict)).toEqual(["held", "violated"]);
  rmSync(join(cwd, "artifacts"), { recursive: true });
  expect((await locklab(["replay", report.results[1].findings[0].replay], { cwd })).exitCode).toBe(1);
});

test.each([
  ["test fenced --shard 3/2", /Give I\/N/],
  ["run --shard 1/2 --seed random", /Give them all one number/],
  ["margins fenced --shard 1/2", /Only run and test/],
  ["check log.csv --shard 1/2", /--shard/],
])("%s is refused", async (line, cause) => expectOneLine(await locklab(line.split(" ")), cause));

test("a suite gives the same files, byte for byte, whatever the workers", async () => {
  const line = "run gc-pause failover wrong-release --lock naive-del --lock watchdog --trials 4 --workers".split(" ");
  const filesWith = async (workers) => {
    const cwd = scratchFolder();
    await locklab([...line, workers, "--out", "."], { cwd });
    return readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), "utf8")]);
  };
  const [one, two] = await Promise.all(["1", "2"].map(filesWith));
  expect(one.length).toBeGreaterThan(10);
  expect(one).toEqual(two);
});
