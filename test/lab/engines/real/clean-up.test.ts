import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished, vi } from "vitest";
import { startRealEngine } from "../../../../lab/engines/real/real-engine.js";
import { localServers } from "../../../../lab/engines/real/site/local-server.js";
import { DEPLOYMENTS, type Deployment } from "../../../../lab/model/deployment.js";
import { redisLauncher } from "../../../../lab/services/redis/real/launcher.js";
import { findRedis } from "../../../../lab/services/redis/real/program.js";
import { packagePath } from "../../../../lab/system/paths.js";
import { Processes } from "../../../../lab/system/processes.js";
import { locklab, scratchFolder } from "../../../support/cli.js";
import { describeReal } from "./harness.js";

const PATIENCE = { timeout: 30_000, interval: 20 };

function statusOf(pid: number): { name: string; state: string } | undefined {
  try {
    const [, name = "", state = ""] = /\((.*)\) (\S)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
    return state === "Z" ? undefined : { name, state };
  } catch {
    return undefined;
  }
}

const childrenOf = (pid: number): number[] =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);

/** In the kernel's hex. */
function listeningAddressesOf(pid: number): string[] {
  const sockets = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  return readdirSync(`/proc/${pid}/net`)
    .filter((table) => /^tcp6?$/.test(table))
    .flatMap((table) => readFileSync(`/proc/${pid}/net/${table}`, "utf8").split("\n"))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === "0A" && sockets.includes(`socket:[${fields[9]}]`))
    .map((fields) => fields[1]?.split(":")[0] ?? "");
}

async function startLab(deployment: Deployment = "standalone") {
  const folder = mkdtempSync(join(tmpdir(), "locklab-test-"));
  const script = packagePath("test/lab/engines/real/lab-process.mjs");
  const lab = execa(process.execPath, [script, deployment], {
    cwd: packagePath(),
    env: { TMPDIR: folder },
    reject: false,
  });
  onTestFinished(async () => {
    lab.kill();
    await lab;
    rmSync(folder, { recursive: true, force: true });
  });
  const pid = lab.pid ?? 0;
  const stopped = () => childrenOf(pid).filter((child) => statusOf(child)?.state === "T");
  await vi.waitFor(() => expect(stopped()).toHaveLength(deployment === "standalone" ? 2 : 1), PATIENCE);
  const children = childrenOf(pid);
  const leftovers = () => [
    ...children.filter(statusOf),
    ...readdirSync(folder),
    ...readdirSync("/dev/shm").filter((name) => children.some((child) => name.endsWith(`_${child}`))),
  ];
  return { lab, pid, children, leftovers };
}

describeReal("the real engine's processes", () => {
  const onLinux = it.runIf(process.platform === "linux");

  onLinux.each(DEPLOYMENTS)("listen on loopback only, and are gone after close() (%s)", async (deployment) => {
    const { lab, pid, children, leftovers } = await startLab(deployment);
    const addresses = await vi.waitFor(() => [pid, ...children].flatMap(listeningAddressesOf));
    expect(new Set(addresses)).toEqual(new Set(["0100007F"]));
    lab.stdin.write("close");
    expect(await lab).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("closed before") });
    expect(leftovers()).toEqual([]);
  });

  onLinux.each(["throw", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"] as const)("are gone after %s", async (end) => {
    const { lab, leftovers } = await startLab();
    if (end === "throw") lab.stdin.write(end);
    else lab.kill(end);
    await lab;
    await vi.waitFor(() => expect(leftovers()).toEqual([]), PATIENCE);
  });

  onLinux.each(["redis-server", "toxiproxy-server"])("end the trial unjudged when %s dies", async (program) => {
    const { lab, children, leftovers } = await startLab();
    const victim = children.find((child) => statusOf(child)?.name === program.slice(0, 15));
    if (victim === undefined) throw new Error(`The lab has no ${program}`);
    process.kill(victim, "SIGKILL");
    const problem = JSON.parse((await lab).stdout);
    expect(problem).toEqual({ kind: "harness", message: expect.stringContaining(program) });
    expect(leftovers()).toEqual([]);
  });
});

it("names a missing program and the way out", async () => {
  vi.stubEnv("LOCKLAB_REDIS_SERVER", packagePath("no-such-program"));
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(startRealEngine()).rejects.toThrow(/needs redis-server.*LOCKLAB_REDIS_SERVER|Windows/);
});

describeReal("two labs on one machine", () => {
  it("run the same trials at once, into one folder, and neither sees the other's clients", async () => {
    const cwd = scratchFolder();
    const args = ["run", "calm", "wrong-release", "--lock", "naive-del", "--engine", "real", "--json"];
    for (const { exitCode, report } of await Promise.all([locklab(args, { cwd }), locklab(args, { cwd })])) {
      expect(report.results).toMatchObject([{ verdict: "held", grants: 8 }, { asExpected: true }]);
      expect(exitCode).toBe(0);
    }
  });
});

describeReal("a server that is still starting when the engine closes", () => {
  it("does not bring the lab's folder back", async () => {
    const temporary = scratchFolder();
    vi.stubEnv("TMPDIR", temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const processes = new Processes();
    const start = localServers({
      processes,
      launcher: redisLauncher((await findRedis()).path),
      libfaketime: undefined,
    });
    const server = await start({ mode: "plain", jumpsClock: false, onDeath: () => {} });
    await processes.close();
    await expect(server.restart(false)).rejects.toThrow();
    expect(readdirSync(temporary)).toEqual([]);
  });
});
