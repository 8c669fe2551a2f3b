import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { margins } from "../../../../lab/commands/commands.js";
import { publish } from "../../../../lab/commands/publish.js";
import { headline } from "../../../../reports/headline.js";
import { terminalReport } from "../../../../reports/terminal/report.js";
import { colorsFor } from "../../../../reports/terminal/style.js";
import { expectOneLine, folderWithEditedLock, locklab } from "../../../support/cli.js";
import { workbench } from "../../../support/shards.js";

const { lab, newFolder } = workbench();
const EXPECTED = { holdMs: 800, pauseMs: 2000, delayMs: 1500 };

async function asked(lock, question, options = {}) {
  const report = await publish(await margins(lab, lock, question, options), { out: newFolder() });
  const saved = Object.values(report.files).map((path) => readFileSync(path, "utf8"));
  const printed = terminalReport(report, colorsFor(false)).replaceAll("\n", " ");
  expect([...saved.slice(2), printed].join()).not.toContain("no bug found");
  const [result] = report.results;
  return { ...result, exitCode: report.exitCode, headline: headline(report), printed, junit: saved[2] };
}

const withLease = (ms) => join(folderWithEditedLock("set-nx-lua", '"PX", ttlMs', `"PX", ${ms}`), "lock.ts");

it("recommends a TTL that outlasts the work, the pause and the delay together, and says what it costs", async () => {
  const { advice, margins, exitCode, printed } = await asked("set-nx-lua", EXPECTED);
  expect(advice.ttlMs).toBeGreaterThan(4300);
  expect(advice.ttlMs).toBeLessThan(1.4 * 4300);
  expect(advice.held).toMatchObject({ refused: 0, waitAfterDeath: advice.ttlMs });
  expect(printed).toMatch(/If a holder dies, the others wait up to 5\.\d s.*use a TTL of 5\.\d s/);
  expect(margins.map(({ needs }) => needs)).toEqual([[], [], [], [], ["a failover"]]);
  expect(exitCode).toBe(0);
});

it("gives a renewing lock a TTL shorter than its work, at which a pause before a renewal does no harm", async () => {
  const holdMs = 8000;
  const { advice } = await asked("watchdog", { holdMs, pauseMs: 2000 }, { ttlMs: 20_000 });
  // A third of the lease is gone before a renewal, and this lock trusts nine tenths.
  expect(advice.ttlMs).toBeGreaterThan(2000 / (0.9 - 1 / 3));
  expect(advice.ttlMs).toBeLessThan(holdMs);
  expect(advice.failed.ttlMs).toBeLessThan(advice.ttlMs);
});

it("does not settle for a TTL that is safe only because a delayed client never gets the lock", async () => {
  const { advice } = await asked("watchdog", { holdMs: 800, delayMs: 1500 });
  expect(advice.held.refused).toBe(0);
  // The round trip and the work must fit in nine tenths of it.
  expect(advice.ttlMs).toBeGreaterThan(3800 / 0.9);
  expect(advice.ttlMs).toBeLessThan((1.4 * 3800) / 0.9);
});

it("says so if the delays turn a client away at every TTL", async () => {
  const asking = "const owner = randomUUID();";
  const impatient = `${asking} const at = performance.now(); await redis.get(key); if (performance.now() - at > 200) return;`;
  const { advice, printed } = await asked(
    join(folderWithEditedLock("set-nx-lua", asking, impatient), "lock.ts"),
    EXPECTED,
  );
  expect(advice.ttlMs).toBeGreaterThan(4300);
  expect(advice.ttlMs).toBeLessThan(1.4 * 4300);
  expect(printed).toContain("kept the client from getting the lock");
});

it("says whether a fixed lease is enough, where each fault alone fits in it", async () => {
  const short = await asked(withLease(4200), EXPECTED);
  expect(short).toMatchObject({ exitCode: 1, advice: { outcome: "none", ttlMs: null, fixedLeaseMs: 4200 } });
  expect(short.headline).toMatch(/no TTL helps .* fixed at 4.2 s/);
  expect(short.junit).toContain('type="no-ttl"');
  const long = await asked(withLease(4400), EXPECTED);
  expect(long).toMatchObject({ exitCode: 0, advice: { outcome: "irrelevant", ttlMs: null } });
});

it("says that no TTL helps a lock that keeps nobody out", async () => {
  const { advice, headline, margins } = await asked("no-lock", EXPECTED);
  expect(advice.outcome).toBe("none");
  expect(headline).toMatch(/no TTL helps.*It has a bug/);
  expect(margins[0].overlapMs).toBe(0);
});

it("tells of a bug that the expected faults do not show", async () => {
  const { advice, headline, findings, exitCode } = await asked("setnx-expire", EXPECTED);
  expect(advice.held.waitAfterDeath).toBe("endless");
  expect(headline).toContain("It has a bug, which no TTL mends.");
  expect(findings.find(({ check }) => check === "stuck").source.file).toContain("setnx-expire");
  expect(exitCode).toBe(1);
});

it("recommends nothing once the time has run out", async () => {
  const { advice, exitCode } = await asked("set-nx-lua", EXPECTED, { timeMs: 0 });
  expect(advice).toMatchObject({ outcome: "inconclusive", ttlMs: null });
  expect(exitCode).toBe(3);
});

it("says how to ask, and which rows need a bare majority", async () => {
  const { advice, printed } = await asked("redlock", {});
  expect(advice).toBeUndefined();
  expect(printed).toMatch(/a failover and a bare majority.*--pause 2s --delay 500ms/);
});

it("refuses a pause with no unit", async () =>
  expectOneLine(await locklab(["margins", "watchdog", "--pause", "2"]), /Give it a unit, such as 2s/));

it("says in its headline if a delayed client gets in at no TTL", async () => {
  const impatient = folderWithEditedLock(
    "set-nx-lua",
    "await work(",
    "if (performance.now() - giveUpAt + waitMs < 200) await work(",
  );
  const { headline } = await asked(join(impatient, "lock.ts"), { holdMs: 300, delayMs: 500 });
  expect(headline).toMatch(/use a TTL of .* kept a client from getting in\.$/);
});
