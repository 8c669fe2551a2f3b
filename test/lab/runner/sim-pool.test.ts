import { existsSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { buildBundle } from "../../../lab/loading/build-bundle.js";
import { UsageError } from "../../../lab/model/errors.js";
import { client } from "../../../lab/model/verbs.js";
import { SimPool, WorkerLost } from "../../../lab/runner/sim-pool.js";
import { SILENCE_LIMITS, type SilenceLimits } from "../../../lab/system/silence.js";
import { scratchFolder, startLocklab } from "../../support/cli.js";
import { projectWithLock } from "../../support/project.js";

const PATIENCE = { timeout: 60_000, interval: 20 };

function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Starts the lab with one worker, and waits until the lock has been called so many times. */
async function startLab(args: string[], calls: number, afterCounting = "") {
  const cwd = projectWithLock({ inCall: `fs.appendFileSync("calls", "."); ${afterCounting}` });
  const lab = startLocklab([...args, "--workers", "1", "--time", "100s", "--json"], { cwd });
  onTestFinished(() => void lab.kill());
  await vi.waitUntil(() => existsSync(join(cwd, "calls")) && statSync(join(cwd, "calls")).size >= calls, PATIENCE);
  const children = readFileSync(`/proc/${lab.pid}/task/${lab.pid}/children`, "utf8").trim().split(" ").map(Number);
  const worker = children.find((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("sim-worker"));
  if (worker === undefined) throw new Error("The lab has no worker.");
  return { lab, worker };
}

const spinAtCall = (call: number): string => `while (fs.statSync("calls").size === ${call});`;

describe.runIf(process.platform === "linux")("the simulator's worker", () => {
  it("leaves a search in doubt when it is killed, and the cause is given", async () => {
    const { lab, worker } = await startLab(["test", "lock.ts"], 20);
    process.kill(worker, "SIGKILL");
    const { exitCode, stdout } = await lab;
    const [result] = JSON.parse(stdout).results;
    expect(result.reason).toBe("The simulator's process died: SIGKILL");
    // The limits that were found before the death are still true.
    expect(result.verdict).toBe(result.findings.length > 0 ? "violated" : "inconclusive");
    expect(exitCode).toBe(3);
  });

  it("makes the trial that it was running inconclusive", async () => {
    const { lab, worker } = await startLab(["run", "calm", "--lock", "lock.ts", "--trials", "10"], 10, spinAtCall(10));
    process.kill(worker, "SIGKILL");
    const { exitCode, stdout } = await lab;
    expect(JSON.parse(stdout).results).toMatchObject([
      { verdict: "inconclusive", reason: "The simulator's process died: SIGKILL" },
    ]);
    expect(exitCode).toBe(3);
  });

  it.each([
    ["running trials", 20, ""],
    ["stuck in the lock's loop", 1, spinAtCall(1)],
  ])("goes when the lab is killed while it is %s", async (_, calls, afterCounting) => {
    const { lab, worker } = await startLab(["test", "lock.ts"], calls, afterCounting);
    onTestFinished(() => void (isRunning(worker) && process.kill(worker, "SIGKILL")));
    lab.kill("SIGKILL");
    await vi.waitFor(() => expect(isRunning(worker)).toBe(false), PATIENCE);
  });
});

describe("a worker that goes silent", () => {
  async function runWith(inCall: string, limits: Partial<SilenceLimits>) {
    const bundle = await buildBundle(join(projectWithLock({ inCall }), "lock.ts"));
    const pool = new SimPool(1, { ...SILENCE_LIMITS, ...limits });
    onTestFinished(() => pool.close());
    const plan = { seed: 1, ttlMs: 1000, waitMs: 0, clients: [client("A", { holdMs: 1 })], faults: [] };
    return pool.ask("run", { bundle, service: "redis", nodes: 1, env: {} }, plan);
  }

  it("is the lock's fault if it spins", async () => {
    const running = runWith("for (;;);", { spinMs: 500 });
    await expect(running).rejects.toThrow(UsageError);
    await expect(running).rejects.toThrow("500 ms of CPU time without yielding");
  });

  it.runIf(process.platform === "linux")("is not accused for the time that it was stopped", async () => {
    const [told, go] = ["told", "go"].map((name) => join(scratchFolder(), name));
    const wait = `while (!fs.existsSync(${JSON.stringify(go)})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50)`;
    const running = runWith(
      `if (!fs.existsSync(${JSON.stringify(go)})) fs.symlinkSync(fs.readlinkSync("/proc/self"), ${JSON.stringify(told)}); ${wait}`,
      { spinMs: 1000 },
    );
    const worker = Number(await vi.waitFor(() => readlinkSync(told), PATIENCE));
    process.kill(worker, "SIGSTOP");
    await sleep(4000);
    writeFileSync(go, "");
    process.kill(worker, "SIGCONT");
    const { problem, events } = await running;
    expect(problem).toBeUndefined();
    expect(events.map(({ type }) => type)).toContain("enter");
  });

  it("is ended without blame if it never wakes", async () => {
    const running = runWith("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", { giveUpMs: 3000 });
    await expect(running).rejects.toThrow(WorkerLost);
    await expect(running).rejects.toThrow(/silent for 3\.0 s.*cannot tell whether the lock blocks it/);
  });
});
