import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import * as commands from "../../../lab/commands/commands.js";
import { publish } from "../../../lab/commands/publish.js";
import { checkHistory, checkLock } from "../../../lab/index.js";
import { check } from "../../../lab/logs/check.js";
import { kindKey } from "../../../lab/model/finding.js";
import { savedHistorySchema } from "../../../lab/model/schemas/history.js";
import { folderWithEditedLock } from "../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../support/real-servers.js";
import { reportIn, workbench } from "../../support/shards.js";

const { saved, merged, newFolder } = workbench();
const shard = { index: 1, count: 1 };

const edited = (text: string, replacement: string) =>
  join(folderWithEditedLock("naive-del", text, replacement), "lock.ts");
const declaring = (fields: string) => edited('name: "naive-del",', fields);
const beforeWork = (code: string) => edited("await work(", `${code}; await work(`);
const historiesIn = (folder: string) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".history.json") ? join(folder, name) : []));

/** A merge reads the report, and every plan and history. No field of a history may be lost on the way in. */
async function expectAllToOpen(folder: string) {
  const kindsIn = ({ results }) => results.flatMap(({ findings }) => findings.map(kindKey));
  const kinds = kindsIn(reportIn(folder));
  expect(kinds).not.toEqual([]);
  expect(kindsIn(await merged([folder]))).toEqual(kinds);
  expect(kindsIn(await check(historiesIn(folder), {}))).toEqual(expect.arrayContaining(kinds));
  for (const path of historiesIn(folder)) {
    const history = JSON.parse(readFileSync(path, "utf8"));
    expect(savedHistorySchema.parse(history)).toEqual(history);
  }
}

const FAR = "await redis.zadd('z', '+inf', 'a'); await redis.set('far', 1, 'PXAT', '9223372036854775000')";
const MANY_IDS = "await redis.set(Array.from({ length: 40 }, () => crypto.randomUUID()).join(':'), 1)";

it.each([
  ["the shortest TTL", () => "naive-del", { ttlMs: 20 }],
  ["a TTL of an hour", () => "watchdog", { ttlMs: 3_600_000 }],
  ["the largest seed", () => "naive-del", { seed: Number.MAX_SAFE_INTEGER }],
  ["a lease of 1 ms", () => edited('"PX", ttlMs', '"PX", 1'), {}],
  ["15 nodes", () => declaring('name: "wide", nodes: 15,'), {}],
  ["a long name", () => declaring('name: "𝒳".repeat(5000),'), {}],
  ["a huge token", () => edited("await work(", "await work({ token: 10n ** 400n }"), {}],
  ["an infinite score and a far expiry", () => beforeWork(FAR), {}],
  ["a key with 40 ids", () => beforeWork(MANY_IDS), {}],
])("opens what a search saves with %s", async (_, lock, options) => {
  const source = lock();
  await expectAllToOpen(await saved((lab, all) => commands.test(lab, source, all), { trials: 40, shard, ...options }));
});

describeWithPrograms(REAL_ENGINE, "on a real server", () => {
  it("opens a history with a key of any type", async () => {
    const lock = beforeWork("await redis.xadd('audit', '*', 'took', key)");
    const run = (lab, options) => commands.run(lab, ["wrong-release"], [lock], options);
    await expectAllToOpen(await saved(run, { engine: "real", ttlMs: 1000, shard }));
  });
});

it.each([{ ttlMs: 5 }, { ttlMs: Number.NaN }, { seed: 1.5 }, { guard: "x" }, { failOn: "bugs" }, { env: { A: 1 } }])(
  "refuses the option %j before it can be saved",
  async (options) => {
    const out = newFolder();
    await expect(checkLock("naive-del", { ...options, out })).rejects.toThrow(`not valid: ${Object.keys(options)}`);
    expect(readdirSync(out)).toEqual([]);
  },
);

it.each([
  [
    "overlap",
    { permits: 2 },
    ["0,A,acquired,", "1,B,acquired,", "2,C,acquired,", "5,A,released,", "6,B,released,", "7,C,released,"],
  ],
  ["token-order", {}, ["0,A,acquired,9", "1,A,released,", "2.5,B,acquired,8", "3,B,released,"]],
])("finds the same %s in the excerpt that it saves of a log", async (name, options, rows) => {
  const out = newFolder();
  writeFileSync(join(out, "log.csv"), ["time,client,event,token", ...rows].join("\n"));
  const [{ findings }] = (await publish(await check([join(out, "log.csv")], options), { out })).results;
  expect(findings).toMatchObject([{ check: name }]);
  const again = await checkHistory(historiesIn(out), { out: newFolder(), failOn: "none" });
  expect(again.results[0].findings).toMatchObject([{ summary: findings[0].summary, cause: findings[0].cause }]);
});
