import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { locklab, scratchFolder, startLocklab } from "../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../support/real-servers.js";
import { reportIn } from "../../support/shards.js";

const PATIENCE = { timeout: 150_000, interval: 50 };

/** In a process group of its own, which gets each signal as it would from a terminal. */
function start(line: string, cwd = scratchFolder()) {
  const temporary = scratchFolder();
  const options = { cwd, env: { NO_COLOR: "1", TMPDIR: temporary }, detached: true };
  const lab = startLocklab([...line.split(" "), "--out", "."], options);
  onTestFinished(() => void lab.kill("SIGKILL"));
  return {
    cwd,
    temporary,
    lab,
    signal: (name) => process.kill(-lab.pid, name),
    until: (isThere) => vi.waitFor(() => expect(isThere(reportIn(cwd))).toBe(true), PATIENCE),
  };
}

const bugsOf = ({ results }) => results.flatMap(({ findings }) => findings).filter(({ blame }) => blame === "bug");
const hasBug = (report) => bugsOf(report).length > 0;
const hasRun = ({ results }) => results.some(({ trials }) => trials > 0);

describe.skipIf(process.platform === "win32")("a soak", () => {
  test("has saved its bug, shrunk, when it is killed", async () => {
    const { lab, signal, until, cwd } = start("test no-lock --time 8h --workers 1");
    await until(hasBug);
    signal("SIGKILL");
    await lab;
    const report = reportIn(cwd);
    const notes = ["The lock keeps nobody out: with no fault, a second client gets in beside its holder."];
    expect(report).toMatchObject({ unfinished: "running", exitCode: 1, results: [{ notes }] });
    const replayed = await locklab(["replay", bugsOf(report)[0].replay, "--fail-on", "bug"], { cwd });
    expect(replayed.exitCode).toBe(1);
  });

  test("reports on Ctrl-C, though npm passes it on a second time, and does not pass", async () => {
    const { lab, signal, until, cwd } = start("test set-nx-lua --time 8h");
    await until(({ unfinished }) => unfinished === "running");
    signal("SIGINT");
    lab.kill("SIGINT");
    const { exitCode, stdout } = await lab;
    expect(stdout).toMatch(/Interrupted, so this is only what ran\. Inconclusive for set-nx-lua/);
    expect(exitCode).toBe(3);
    expect(reportIn(cwd)).toMatchObject({ unfinished: "interrupted", exitCode: 3 });
  });

  test("of a suite keeps its cells' verdicts on SIGTERM, and does not pass", async () => {
    const { lab, signal, until, cwd } = start("run gc-pause --lock watchdog --time 8h --json");
    await until(hasRun);
    signal("SIGTERM");
    const { exitCode, stdout } = await lab;
    expect(JSON.parse(stdout)).toEqual(reportIn(cwd));
    expect(reportIn(cwd)).toMatchObject({
      unfinished: "interrupted",
      results: [{ verdict: "violated", asExpected: true }],
    });
    expect(exitCode).toBe(3);
    expect(readFileSync(join(cwd, "junit.xml"), "utf8")).toContain('<error type="interrupted"');
  });

  test("ends with the report that --trials alone gives", async () => {
    const search = (...more) => locklab(["test", "setnx-expire", "--trials", "100", "--json", ...more]);
    const [plain, soak] = await Promise.all([search(), search("--time", "8h", "--workers", "1")]);
    expect(hasBug(plain.report)).toBe(true);
    expect(soak.stdout).toBe(plain.stdout);
  });

  test("that is slow to stop quits on a second Ctrl-C", async () => {
    const cwd = scratchFolder();
    // Its timer keeps the lab's process alive after the report.
    const plan = '() => ({ clients: [{ name: "A", tasks: [{ holdMs: 1 }] }], faults: [] })';
    writeFileSync(
      join(cwd, "s.mjs"),
      `setInterval(() => {}, 1000); export default { name: "s", title: "s", plan: ${plan} };`,
    );
    const { lab, signal, until } = start("run s.mjs --lock fenced --time 8h", cwd);
    await until(hasRun);
    const pressing = setInterval(() => signal("SIGINT"), 400);
    lab.once("exit", () => clearInterval(pressing));
    expect((await lab).exitCode).toBe(130);
  });
});

describeWithPrograms(REAL_ENGINE, "a soak on real servers", () => {
  test.runIf(process.platform === "linux")("keeps its bug on Ctrl-C, and leaves no process or file", async () => {
    const { lab, signal, until, cwd, temporary } = start(
      "test no-lock --engine real --ttl 500ms --workers 1 --time 8h",
    );
    await until(hasBug);
    const children = readFileSync(`/proc/${lab.pid}/task/${lab.pid}/children`, "utf8").trim().split(" ");
    signal("SIGINT");
    expect((await lab).exitCode).toBe(1);
    expect(reportIn(cwd).unfinished).toBe("interrupted");
    expect(readdirSync(temporary)).toEqual([]);
    expect(children.length).toBeGreaterThan(2);
    await expect.poll(() => readdirSync("/proc").filter((pid) => children.includes(pid)), PATIENCE).toEqual([]);
  });
});
