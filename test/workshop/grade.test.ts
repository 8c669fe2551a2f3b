import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Lab } from "../../lab/runner/lab.js";
import { grade } from "../../workshop/server/grading/grade.js";
import { EXERCISES, originalOf } from "../../workshop/server/grading/list.js";
import { scratchFolder } from "../support/cli.js";

const lab = new Lab(1);
afterAll(() => lab.close());

test.each(EXERCISES)("$id fails as handed out, and passes with its solution", async ({ file, solutionFile }) => {
  const original = originalOf(file);
  const flawed = await grade(lab, { file: original, original });
  expect(flawed.status === "failed" && flawed.counterexample?.findings[0]?.blame).toBe("bug");
  expect(await grade(lab, { file: originalOf(solutionFile), original })).toMatchObject({ status: "passed" });
});

const CONSTANT = "2-constant-value.ts";
const TOKEN = "5-late-token.ts";
const WATCHDOG = "6-silent-watchdog.ts";
const START = "async withLock(key, work) {";

test.each([
  ["never grants", CONSTANT, START, `${START} return;`, "Nobody ever got the lock"],
  ["grants to some calls", CONSTANT, START, `${START} if (redis.used) return; redis.used = 1;`, "all who ask"],
  ["grants one key", CONSTANT, START, `${START} if (key !== "stock") return;`, "all who ask"],
  ["never releases", CONSTANT, "await redis.eval(RELEASE, 1, key, owner);", "", "nobody was using"],
  ["outlasts the shown fault", CONSTANT, '"PX", ttlMs', '"PX", 4 * ttlMs', "keep to ttlMs"],
  ["has a lease of its own", CONSTANT, '"PX", ttlMs', '"PX", 60000', "Keep to ttlMs"],
  ["has the default TTL for its lease", CONSTANT, '"PX", ttlMs', '"PX", 3000', "Keep to ttlMs"],
  ["says that it never releases", CONSTANT, "  connect(", "releases: false, connect(", "`releases: true`"],
  ["narrows the gap", "4-check-then-delete.ts", "ttlMs / 20", "ttlMs / 10", "removed"],
  ["claims nothing", CONSTANT, "await work()", "await work({ isValid: () => false })", "No work ever ran to its end"],
  ["accepts", CONSTANT, "  connect(", 'accept: [{ check: "overlap", reason: "" }], connect(', "`accept`"],
  ["has more permits", CONSTANT, "  connect(", "permits: 9, connect(", "`permits: 1`"],
  ["is not concurrent", CONSTANT, "  connect(", "concurrent: false, connect(", "`concurrent: true`"],
  ["drops its token", TOKEN, "work({ token })", "work()", "fencing token"],
  ["drops its signal", WATCHDOG, "work({ signal: lost.signal })", "work()", "signal"],
  ["stops saying that it renews", WATCHDOG, "renews: true,", "", "`renews: true`"],
  ["gives up on long work", WATCHDOG, "try {", "setTimeout(() => lost.abort(), 0.9 * ttlMs); try {", "not finish"],
])("a lock that %s does not pass", async (_, exercise, text, replacement, words) => {
  const original = originalOf(exercise);
  const source = readFileSync(original, "utf8");
  expect(source).toContain(text);
  const file = join(scratchFolder(), exercise);
  writeFileSync(file, source.replace(text, replacement));
  expect(await grade(lab, { file, original })).toMatchObject({
    status: "failed",
    message: expect.stringContaining(words),
  });
});
