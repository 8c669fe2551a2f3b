import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readSavedPlan } from "../../../lab/loading/saved-plan.js";
import { savedHistorySchema } from "../../../lab/model/schemas/history.js";
import { locklab } from "../../support/cli.js";
import { project } from "../../support/project.js";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** Runs commands beside a `lock.ts` that ignores the TTL, and releases whoever's lock it finds. */
function labWithLease(leaseMs: number) {
  const source = `
    import { Redis } from "ioredis";
    export default {
      name: "long",
      connect({ servers, ttlMs, waitMs }) {
        const redis = new Redis(servers[0]).on("error", () => {});
        return {
          async withLock(key, work) {
            for (let waited = 0; !(await redis.set(key, crypto.randomUUID(), "PX", ${leaseMs}, "NX")); waited += ttlMs / 10) {
              if (waited > waitMs) return;
              await new Promise((resolve) => setTimeout(resolve, ttlMs / 10));
            }
            await work().finally(() => redis.del(key));
          },
          close: () => redis.disconnect(),
        };
      },
    };`;
  const cwd = project({ "lock.ts": source }, { node_modules: "node_modules" });
  const run = (...args: string[]) => locklab(args, { cwd });

  async function expectAllToOpen(folder: string) {
    const saved = (ending: string) => readdirSync(join(cwd, folder)).filter((name) => name.endsWith(ending));
    expect(saved(".plan.json")).not.toEqual([]);
    for (const name of saved(".plan.json"))
      expect((await readSavedPlan(join(cwd, folder, name))).plan.ttlMs).toBe(leaseMs);
    for (const name of saved(".history.json"))
      expect(
        savedHistorySchema.safeParse(JSON.parse(readFileSync(join(cwd, folder, name), "utf8"))).error,
      ).toBeUndefined();
  }
  return { run, expectAllToOpen };
}

const checksIn = ({ results }) => results.flatMap(({ findings }) => findings.map(({ check }) => check));

// Just over the longest TTL that can be given, and over the longest timer that Node has.
describe.each([
  ["two hours", 2 * HOUR_MS],
  ["30 days", 30 * DAY_MS],
])("a lock whose lease is always %s", (_, leaseMs) => {
  it("runs the suite in shards that merge, and its findings replay and check", async () => {
    const { run, expectAllToOpen } = labWithLease(leaseMs);
    for (const shard of ["1", "2"]) await run("run", "--lock", "lock.ts", "--shard", `${shard}/2`, "--out", shard);
    expect(checksIn((await run("merge", "1", "2", "--out", "all", "--json")).report)).toContain("foreign-release");
    await expectAllToOpen("all");
    for (const [command, file] of [
      ["replay", "all/long.wrong-release.plan.json"],
      ["check", "all/long.wrong-release.history.json"],
    ])
      expect(checksIn((await run(command, file, "--json")).report)).toContain("foreign-release");
  });

  it("has margins, whose plans open", async () => {
    const { run, expectAllToOpen } = labWithLease(leaseMs);
    const { exitCode, stdout } = await run("margins", "lock.ts", "--out", "out");
    expect(stdout).toMatch(/client-clock-jump +none up to [\d.]+ (h|days) {2,}none up to/);
    expect(exitCode).toBe(0);
    await expectAllToOpen("out");
  });
});

it("opens what a search saves for a lease of two hours", async () => {
  const { run, expectAllToOpen } = labWithLease(2 * HOUR_MS);
  expect((await run("test", "lock.ts", "--trials", "50", "--out", "out")).exitCode).toBe(1);
  await expectAllToOpen("out");
});

it("searches a lock whose lease is a week to the end", async () => {
  const { report } = await labWithLease(7 * DAY_MS).run("test", "lock.ts", "--trials", "200", "--json");
  expect(report.results[0]).toMatchObject({ trials: 200, learned: { leaseMs: 7 * DAY_MS } });
});

it("takes a lease of more than a year for a lock that is stuck", async () => {
  const { report } = await labWithLease(367 * DAY_MS).run("test", "lock.ts", "--trials", "100", "--json");
  expect(report.results[0].findings).toContainEqual(expect.objectContaining({ check: "stuck", cause: "long-lease" }));
});
