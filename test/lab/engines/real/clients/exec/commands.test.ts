import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { PATIENCE_MS, RunningProgram } from "../../../../../../lab/engines/real/clients/exec/running-program.js";
import { checkLock } from "../../../../../../lab/index.js";
import { loadExecLock } from "../../../../../../lab/loading/exec-lock.js";
import { replayCommand, YOUR_COMMAND } from "../../../../../../lab/model/replay-command.js";
import { Processes } from "../../../../../../lab/system/processes.js";
import { expectNoSecretIn } from "../../../../../reports/no-secret.js";
import { expectOneLine, locklab, scratchFolder, startLocklab } from "../../../../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../../../support/real-servers.js";
import { fixture, inScript } from "./support.js";

const DECLARES = `echo '{"name":"x"}'`;

describe("a command that is no program of the protocol", () => {
  it.concurrent.each([
    ["no-such-program", /The program ended \(exit code 127\)\. Its standard error ends with `.*not found`/],
    ["printf 'Hi \\033[2J\\n'; cat", /printed `Hi \\u001b\[2J`, which is not JSON/],
    ["yes | tr -d '\\n'", /printed `y+…`, and no line may be longer/],
    [`echo '{"name":"x","renew":true}'`, /which is not a lock's declaration: .*"renew"/],
    [`${DECLARES}; cat`, /printed `{"type":"ping"}`, which is not a line of the protocol: type/],
    ["DB_PASSWORD=hunter2; echo redis://:$DB_PASSWORD@cache >&2", /ends with `redis:\/\/:any@cache`/],
  ])("is refused: %s", async (command, message) => {
    await expect(loadExecLock(inScript(command), {})).rejects.toMatchObject({
      name: "UsageError",
      message: expect.stringMatching(message),
    });
  });

  it("is refused if it hangs, with what it has printed so far", async () => {
    const processes = new Processes();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers() && processes.close());
    const program = new RunningProgram(processes, { command: inScript("printf name; sleep 600"), env: {} });
    const declaring = program.greeting();
    await once(program.child.subprocess.stdout, "data");
    await new Promise(setImmediate);
    vi.advanceTimersByTime(PATIENCE_MS);
    await expect(declaring).rejects.toThrow("waiting 20.0 s for its declaration. It printed `name` with no line break");
  });

  it.runIf(process.platform === "linux")("is refused if a pause would miss it", async () => {
    await expect(loadExecLock(`setsid -w ${fixture()}`, {})).rejects.toThrow(
      "goes on when its process group is stopped",
    );
  });

  it("does not inherit the address of the user's own server", async () => {
    vi.stubEnv("REDIS_URL", "mine");
    vi.stubEnv("CACHE", "mine");
    onTestFinished(() => void vi.unstubAllEnvs());
    const loading = loadExecLock(inScript('echo "<$REDIS_URL|$CACHE|$MODE>"'), { CACHE: "{url}", MODE: "on" });
    await expect(loading).rejects.toThrow("printed `<||on>`");
  });

  it.each([
    [["test"], /The lock is missing/],
    [["test", "--exec", " "], /exec needs a shell command/],
    [["test", "--exec", YOUR_COMMAND], /Put it in place of </],
    [["run", "calm", "--exec", fixture(), "--exec", "true"], /--exec number 2: The program ended/],
    [["test", "--exec", "one", "--exec", "two"], /takes one --exec/],
    [["margins", "lock.py", "--exec", "python3"], /put the whole command in quotes/],
    [["replay", "a.json", "--lock", "fenced", "--exec", "true"], /cannot be used with/],
    [["test", "--exec", fixture(), "--engine", "sim"], /is a program of its own/],
  ])("exits 2 on %j", async (args, cause) => expectOneLine(await locklab(args), cause));
});

/** Every process that has the mark in its environment. */
const marked = (mark: string) =>
  readdirSync("/proc").flatMap((pid) => {
    try {
      const [, name, state] = /\((.*)\) (\S)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8"));
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(mark) ? [`${name} ${state}`] : [];
    } catch {
      return [];
    }
  });

describeWithPrograms(REAL_ENGINE, "--exec", () => {
  it("saves nothing of a command, even if the program repeats it, and replays once that is filled in", async () => {
    const secrets = ["qzleading", "qzbyenv", "qzflag", "qzinurl", "qzquoted", "qzsubshell", "qzgiven", "qz7named"];
    const words = ["--any=qzflag", "x://me:qzinurl@host", `"it's qzquoted"`, "$(echo qzsubshell)", "qz7named"];
    const command = `touch ran; A=qzleading env B=qzbyenv ${fixture("naive", "blabs", ...words)}`;
    const flags = ["--ttl", "1s", "--env", "C=qzgiven", "--shard", "1/1", "--out", "out"];
    const { cwd, stdout } = await locklab(["run", "wrong-release", "--exec", command, ...flags]);
    const folder = join(cwd, "out");
    expect(stdout).toMatch(/bad\s+login:\s+\*\*\*/);
    expectNoSecretIn(folder, secrets, stdout);
    const line = "locklab replay out/fixture.wrong-release.plan.json --exec '<the command that starts your lock>'";
    for (const text of [stdout, readFileSync(join(folder, "report.md"), "utf8")]) expect(text).toContain(line);

    const refused = await locklab(["replay", join(folder, "fixture.wrong-release.plan.json")]);
    expectOneLine(refused, /runs no command out of a file\. Give it again: .* --exec '<the command/);
    expect(existsSync(join(refused.cwd, "ran"))).toBe(false);

    // Only a screen gets the command.
    const onScreen = "--import=data:text/javascript,process.stdout.isTTY=true";
    const args = ["replay", "out/fixture.wrong-release.plan.json", "--exec", command, "--out", "again"];
    const replayed = await locklab(args, { cwd, env: { NODE_OPTIONS: onScreen } });
    expect(replayed.stdout).toContain(replayCommand("again/fixture.wrong-release.replayed.plan.json", command));
    expectNoSecretIn(join(cwd, "again"), secrets);
  });

  it("gives no verdict on a program that does not use the lab's servers", async () => {
    const checking = checkLock({ exec: fixture("elsewhere") }, { out: scratchFolder() });
    await expect(checking).rejects.toMatchObject({
      report: { exitCode: 3, results: [{ reason: expect.stringContaining("without a command to any server") }] },
    });
  });

  it.runIf(process.platform === "linux").each([
    [[], /has no "clock"/],
    [["clock", "stopped-clock"], /does not follow libfaketime/],
    [["clock"], /^jumps$/],
  ])("makes the clock of a program with %j jump only if it has seen that work", async (words, reason) => {
    expect((await loadExecLock(fixture(...words), {})).program.fixedClock ?? "jumps").toMatch(reason);
  });

  it.runIf(process.platform === "linux").each(["SIGINT", "SIGKILL"])("leaves no process after %s", async (signal) => {
    const cwd = scratchFolder();
    const args = ["run", "gc-pause", "--ttl", "500ms", "--exec", `sleep 600 & sh -c "${fixture()}; true"; true`];
    const lab = startLocklab(args, { cwd, env: { MARK: cwd } });
    onTestFinished(() => void lab.kill());
    const patience = { timeout: 60_000, interval: 50 };
    await vi.waitFor(() => {
      const living = marked(cwd);
      // The lab also tries a pause before it starts anything else.
      expect(living).toContainEqual(expect.stringMatching(/^toxiproxy/));
      expect(living).toEqual(
        expect.arrayContaining(["sleep T", "sh T", expect.stringMatching(/^(node|(node-)?MainThread) T$/)]),
      );
    }, patience);
    lab.kill(signal);
    await lab;
    await vi.waitFor(() => expect(marked(cwd)).toEqual([]), patience);
  });
});
