import { messageOf } from "../model/errors.js";
import type { LockClient, LockContext, LockDefinition, Server } from "../model/lock.js";
import { SERVICES, type ServiceName } from "../model/service.js";
import type { Bundle } from "./bundle.js";

/** What a lock runs against. */
export interface Surroundings {
  service: ServiceName;
  nodes: number;
  /** More variables for the lock to read. `{url}`, `{host}` and `{port}` stand for the first server's. */
  env: Record<string, string>;
}

/** All that a client's process needs to run a lock file. */
export interface LockProgram extends Surroundings {
  bundle: Bundle;
}

/** A client in any language, which a shell command starts. */
export interface ExecProgram extends Surroundings {
  command: string;
  /** Why its clock cannot be made to jump, if it cannot. */
  fixedClock?: string | undefined;
  /** The CPU time that it took to print its first line. */
  startCpuMs?: number | undefined;
  /** Whether it says that one process can serve clients of several trials at once. */
  manyClients?: boolean | undefined;
  /** Whether it is used so, having shown that it can. */
  isShared?: boolean | undefined;
}

export type ClientProgram = LockProgram | ExecProgram;

/** Many locks build their client at import time, from the environment. */
export function environmentFor({ host, port }: Server, { service, env }: Surroundings): Record<string, string> {
  const { url, variables } = SERVICES[service];
  const filled = (template: string): string =>
    template.replaceAll("{url}", url).replaceAll("{host}", host).replaceAll("{port}", String(port));
  return Object.fromEntries(Object.entries({ ...variables, ...env }).map(([name, value]) => [name, filled(value)]));
}

export const NO_CONNECT = "The lock file's default export has no connect().";

/** Runs the lock's modules afresh. Rejects with a sentence for the user. */
export async function importLock(load: () => Promise<unknown>): Promise<LockDefinition> {
  const definition = (await load().catch((error) => {
    throw new Error(`The lock file threw while it was imported: ${messageOf(error)}`);
  })) as Partial<LockDefinition> | undefined;
  if (typeof definition?.connect === "function") return definition as LockDefinition;
  throw new Error(`${NO_CONNECT} Write: export default defineLock({ name, connect })`);
}

export interface ConnectedLock {
  lock: LockClient;
  cancels: boolean;
}

/** Imports the lock and connects one client. Rejects with a sentence for the user. */
export async function connectLock(load: () => Promise<unknown>, context: LockContext): Promise<ConnectedLock> {
  const definition = await importLock(load);
  let client: Partial<LockClient> | undefined;
  try {
    client = await definition.connect(context);
  } catch (error) {
    throw new Error(`The lock's connect() failed: ${messageOf(error)}`);
  }
  if (typeof client?.withLock === "function")
    return { lock: client as LockClient, cancels: definition.cancels === true };
  throw new Error("The lock's connect() must return an object with withLock(key, work).");
}
