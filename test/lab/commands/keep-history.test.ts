import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { margins, replay, run, test } from "../../../lab/commands/commands.js";
import { publish } from "../../../lab/commands/publish.js";
import { checkHistory } from "../../../lab/index.js";
import { expectNoSecretIn } from "../../reports/no-secret.js";
import { folderWithEditedLock } from "../../support/cli.js";
import { workbench } from "../../support/shards.js";

const { lab, shards, merged, newFolder } = workbench();
const keepHistory = true;
const suite = (lab, options) => run(lab, ["wrong-release"], ["watchdog", "naive-del"], options);

it("keeps a trial that held, which opens with check and goes with its report", async () => {
  const out = newFolder();
  const { results } = await publish(await suite(lab, { keepHistory }), { out });
  const [path, ofBroken] = results.map(({ keptHistory }) => keptHistory);
  expect(ofBroken).toBeUndefined();
  const quotedIn = (file) => JSON.parse(readFileSync(file, "utf8")).trace.sites.map(({ lines }) => lines.join());
  // Only a finding's own code is quoted, and so not the line that connects.
  expect(new Set(quotedIn(path))).toEqual(new Set([""]));
  const quoted = quotedIn(results[1].findings[0].history).join();
  expect([quoted.includes("redis.del("), quoted.includes("new Redis(")]).toEqual([true, false]);
  expect((await checkHistory(path, { out })).results).toMatchObject([{ lock: "watchdog", verdict: "held" }]);
  expect(existsSync(path)).toBe(true);

  const foreign = join(out, "my.own.kept.history.json");
  writeFileSync(foreign, "{}");
  const plan = results[1].findings[0].replay;
  const later = await publish(await replay(lab, plan, "watchdog", {}), { out });
  expect(later.results[0]).not.toHaveProperty("keptHistory");
  expect([path, foreign, plan].map(existsSync)).toEqual([false, true, true]);
});

it("survives a merge", async () => {
  const { results } = await merged(await shards(2, suite, { keepHistory }));
  expect(JSON.parse(readFileSync(results[0].keptHistory, "utf8")).lock.name).toBe("watchdog");
});

it("masks what the lock repeats of its variables", async () => {
  const release = "await redis.eval(RELEASE, 1, key, owner);";
  const folder = folderWithEditedLock("set-nx-lua", release, `${release} throw new Error("as " + process.env.LOGIN);`);
  const out = newFolder();
  const found = await run(lab, ["calm"], [join(folder, "lock.ts")], { keepHistory, env: { LOGIN: "QZQZsecretZQ" } });
  expect(JSON.stringify(found.results[0].keptHistory)).toContain("QZQZsecretZQ");
  await publish(found, { out });
  expectNoSecretIn(out, ["QZQZsecretZQ"]);
});

it("is refused by a search", async () => {
  await expect(test(lab, "watchdog", { keepHistory })).rejects.toThrow(/with replay or run/);
  await expect(margins(lab, "watchdog", {}, { keepHistory })).rejects.toThrow(/with replay or run/);
});
