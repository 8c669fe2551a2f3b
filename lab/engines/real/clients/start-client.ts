import type { ClientProgram } from "../../../sandbox/connect-lock.js";
import type { Processes } from "../../../system/processes.js";
import { startLimiter } from "../../../system/waiting.js";
import { ProcessPool } from "./client-process.js";
import { Hosts } from "./exec/hosts.js";
import { NodeClient } from "./node/node-client.js";
import { nodeWorkers } from "./node/worker.js";
import type { ClientContext, ClientRole, TrialClient } from "./trial-client.js";

export type StartClient = (trial: ClientContext, program: ClientProgram, role: ClientRole) => Promise<TrialClient>;

/** For all the trials of one engine, whose clients of both kinds wait for the same cores. */
export function clientStarter(processes: Processes, libfaketime: string | undefined): StartClient {
  const starting = startLimiter();
  const workers = new ProcessPool(nodeWorkers(processes, libfaketime), starting);
  const hosts = new Hosts(processes, starting);
  return async (trial, program, role) =>
    "bundle" in program
      ? new NodeClient(trial, role.name, await workers.take(program.bundle, role.jumpsClock), workers)
      : hosts.startClient(trial, program, role);
}
