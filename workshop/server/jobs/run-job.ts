import { fork } from "node:child_process";
import { packagePath } from "../../../lab/system/paths.js";
import type { JobReply, Jobs } from "./job-main.js";

/**
 * Runs a search in a process of its own. The server's event loop stays free, the search can be dropped at any moment,
 * and all that it loaded goes with it.
 */
export async function runJob<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[1],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  signal.throwIfAborted();
  const child = fork(packagePath("dist/workshop/server/jobs/job-main.js"), {
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    execArgv: [],
  });
  const reply = await new Promise<JobReply>((resolve) => {
    signal.addEventListener("abort", () => resolve({ error: "The search was stopped." }), { once: true });
    child.on("message", resolve);
    child.on("error", (error) => resolve({ error: `The search's process failed: ${error.message}` }));
    child.on("exit", (code, cause) => resolve({ error: `The search's process ended early (${cause ?? code}).` }));
    child.send({ name, input });
  });
  if (child.connected) child.disconnect();
  if ("error" in reply) throw new Error(reply.error);
  return reply.result as Awaited<ReturnType<Jobs[Name]>>;
}
