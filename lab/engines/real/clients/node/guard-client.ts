import { BroadcastChannel, setEnvironmentData } from "node:worker_threads";
import type { Server } from "../../../../model/lock.js";
import { type Guard, guardDials } from "../../../../sandbox/dial-guard.js";
import { guardProcesses, type ProcessGuard } from "../../../../sandbox/process-guard.js";
import { interceptThreads } from "../../../../sandbox/threads.js";
import { packagePath } from "../../../../system/paths.js";
import { followFakeClock } from "./follow-fake-clock.js";

/** Names what a thread is told of its links, and the channel on which it tells of a refusal. */
export const THREADS = "locklab";

const PRELOAD = packagePath("dist/lab/engines/real/clients/node/thread-preload.js");

/** Handed down to each thread, whose variables its lock may have replaced. */
export interface ThreadSettings {
  links: readonly Server[];
  clockFile: string | undefined;
}

interface ClientGuard extends Omit<Guard, "servers">, Pick<ProcessGuard, "mayGoWithout"> {
  settings(): ThreadSettings;
}

/** Gives this thread the client's clock and guards, and does the same for each thread that it starts. */
export function guardClient(guard: ClientGuard): void {
  followFakeClock(guard.settings().clockFile);
  guardDials({ ...guard, servers: () => guard.settings().links });
  guardProcesses(guard);
  interceptThreads((start, options) => {
    setEnvironmentData(THREADS, guard.settings());
    return start({ ...options, execArgv: ["--require", PRELOAD, ...(options.execArgv ?? [])] });
  });
}

/** Passes on the refusals of every thread. */
export function hearThreads(refused: (message: string) => void): void {
  const channel = new BroadcastChannel(THREADS);
  channel.onmessage = (event) => refused((event as MessageEvent).data);
}
