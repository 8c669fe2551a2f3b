import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execaNode } from "execa";
import { localServers } from "../lab/engines/real/site/local-server.js";
import { redisLauncher } from "../lab/services/redis/real/launcher.js";
import { findRedis } from "../lab/services/redis/real/program.js";
import { Processes } from "../lab/system/processes.js";

export const BASELINE = { clients: 3, ttlMs: 200, workMs: 20, maxPauseMs: 400 };

interface Stay {
  entered: number;
  left: number;
}

/**
 * The chaos test that a team would write by hand: three reused processes take a SET NX lock once each on a real
 * server, and one of them is stopped at a random moment for a random time.
 */
export async function runBaseline(forMs: number): Promise<{ trialsPerSecond: number; msPerViolation: number }> {
  const { clients, ttlMs, workMs, maxPauseMs } = BASELINE;
  const processes = new Processes();
  const start = localServers({
    processes,
    launcher: redisLauncher((await findRedis()).path ?? "redis-server"),
    libfaketime: undefined,
  });
  const { port } = await start({ mode: "plain", jumpsClock: false, onDeath: console.error });
  const script = fileURLToPath(new URL("./baseline-worker.js", import.meta.url));
  const workers = Array.from({ length: clients }, () =>
    execaNode(script, [port, ttlMs, workMs].map(String), { reject: false, killSignal: "SIGKILL" }),
  );
  await Promise.all(workers.map((worker) => once(worker, "message")));

  let [trials, violations] = [0, 0];
  const startedAt = performance.now();
  for (; performance.now() - startedAt < forMs; trials++) {
    const stays = Promise.all(workers.map(async (worker) => (await once(worker, "message"))[0] as Stay));
    for (const worker of workers) worker.send(`lock-${trials}`);
    const victim = workers[Math.floor(Math.random() * clients)];
    await sleep(Math.random() * clients * workMs);
    victim?.kill("SIGSTOP");
    await sleep(Math.random() * maxPauseMs);
    victim?.kill("SIGCONT");
    const inOrder = (await stays).sort((first, second) => first.entered - second.entered);
    if (inOrder.some(({ entered }, index) => inOrder.slice(0, index).some(({ left }) => entered < left))) violations++;
  }
  const elapsedMs = performance.now() - startedAt;
  for (const worker of workers) worker.kill();
  await processes.close();
  return { trialsPerSecond: (1000 * trials) / elapsedMs, msPerViolation: elapsedMs / violations };
}
