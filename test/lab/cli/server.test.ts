import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { REDIS_VERSION } from "../../../lab/services/redis/model/version.js";
import { findRedis } from "../../../lab/services/redis/real/program.js";
import { folderWithEditedLock, locklab } from "../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../support/real-servers.js";

const MODELLED = `Redis ${REDIS_VERSION}`;
const CELL = ["run", "wrong-release", "--lock", "naive-del"];

it("names the Redis that the simulator models, in each format and in a history that is checked later", async () => {
  const { cwd, stdout } = await locklab([...CELL, "--out", "."]);
  expect(stdout).toContain(`Seed 42, simulated (${MODELLED}).`);
  for (const name of ["report.json", "report.html", "report.md", "junit.xml"])
    expect(readFileSync(join(cwd, name), "utf8")).toContain(MODELLED);
  const checked = await locklab(["check", "naive-del.wrong-release.history.json"], { cwd });
  expect(checked.stdout).toContain(`Judged from a recorded history (${MODELLED}).`);
});

describeWithPrograms(REAL_ENGINE, "a real server", () => {
  it("is named where it confirms a finding", async () => {
    const { path, version } = await findRedis();
    const [maker] = (await execa(path, ["--version"])).stdout.split(" ");
    const { stdout } = await locklab([...CELL, "--ttl", "500ms", "--confirm"]);
    expect(stdout).toContain(`onfirmed on real servers (${maker} ${version}).`);
  });

  it("is named beside a command that only it lacks, even if every trial has a fault", async () => {
    const del = 'redis.call((await redis.info("server")).includes("gcc_version") ? "NOSUCH" : "DEL", key)';
    const cwd = folderWithEditedLock("naive-del", "redis.del(key)", del);
    const resultWith = async (...flags: string[]) =>
      (await locklab(["run", "gc-pause", "--lock", "lock.ts", "--ttl", "500ms", "--json", ...flags], { cwd })).report
        .results[0];
    const [{ verdict, reason, server }, simulated] = await Promise.all([
      resultWith("--engine", "real"),
      resultWith("--confirm"),
    ]);
    expect(verdict).toBe("inconclusive");
    expect(reason).toMatch(/^One of its commands is unknown: NOSUCH/);
    expect(reason).toContain(`The server is ${server}.`);
    const limit = simulated.findings.find(({ blame }) => blame === "limit");
    expect(limit).toMatchObject({ confirmed: false, server, reason: expect.stringContaining("NOSUCH") });
  });
});
