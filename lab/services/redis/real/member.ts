import { until } from "../../../system/waiting.js";
import { ServerEndpoint, UNREPORTED } from "../../contract/endpoint.js";
import type { FaultProxy } from "../../contract/host.js";
import type { RealServer } from "../../contract/server.js";
import { Admin, type Word } from "./admin.js";
import type { RedisHost, RedisMode } from "./launcher.js";

/** As a timeout, longer than any trial or clock jump. */
export const NEVER_MS = 10_000_000_000;

/** Members act on timers of 100 ms, so asking more often would only load the machine. */
const POLL_MS = 40;

/** A server of a Sentinel or Cluster deployment. The others know it only by the address of its `front`. */
export interface Member {
  server: RealServer;
  admin: Admin;
  front: FaultProxy;
  endpoint: ServerEndpoint;
}

export async function startMember(trial: RedisHost, mode: RedisMode, jumpsClock = false): Promise<Member> {
  const server = await trial.startServer(mode, jumpsClock);
  const front = await trial.startProxy(server.peerPort);
  const endpoint = new ServerEndpoint(server, UNREPORTED);
  endpoint.proxyPorts.push(front.address.port);
  endpoint.isSentinel = mode === "sentinel";
  return { server, admin: new Admin(server.port), front, endpoint };
}

export async function tellAll(members: readonly Member[], name: string, ...args: Word[]): Promise<void> {
  await Promise.all(members.map(({ admin }) => admin.call(name, ...args)));
}

/** While one is not so, the others are not asked. */
export function untilAll(what: string, members: readonly Member[], isSo: (admin: Admin) => Promise<boolean>) {
  const areAllSo = async (): Promise<boolean> => {
    for (const { admin } of members) if (!(await isSo(admin))) return false;
    return true;
  };
  return until(what, areAllSo, POLL_MS);
}
