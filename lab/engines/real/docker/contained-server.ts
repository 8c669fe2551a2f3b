import type { BirpcReturn } from "birpc";
import { hasFault, type ServiceName } from "../../../model/service.js";
import type { PortForwarding } from "../../../services/contract/host.js";
import type { RealServer, ServerOptions, StartServer } from "../../../services/contract/server.js";
import { clockOffsetMs } from "./clock-offset.js";
import type { AgentApi, LabApi } from "./protocol.js";

export type Agent = BirpcReturn<AgentApi, LabApi>;
export type DeathListeners = Map<number, ServerOptions["onDeath"]>;

/** Servers' processes in the container, which the agent starts and signals for the lab. */
export function containedServers(
  agent: Agent,
  forwarding: PortForwarding,
  deathListeners: DeathListeners,
  service: ServiceName,
): StartServer {
  let started = 0;
  return async ({ onDeath, ...options }) => {
    const id = ++started;
    // A service that goes by a monotonic clock has no wall clock to bring into line.
    const offsetMs = hasFault(service, "server-clock-jump") ? await clockOffsetMs(() => agent.wallClock()) : 0;
    const ports = await agent.startServer(id, { ...options, clockOffsetMs: offsetMs });
    deathListeners.set(id, onDeath);
    // It ends with the process, whose port in the container may become another trial's.
    let forwarded = await forwarding.fromLab(ports.peerPort);
    const server: RealServer = {
      ...ports,
      port: forwarded.port,
      freeze: () => agent.tellServer(id, "freeze"),
      thaw: () => agent.tellServer(id, "thaw"),
      jumpClock: (byMs) => agent.jumpClock(id, byMs),
      async kill() {
        await Promise.all([agent.tellServer(id, "kill"), forwarded.dispose()]);
      },
      async restart(keepData) {
        const moved = await agent.restartServer(id, keepData);
        forwarded = await forwarding.fromLab(moved.peerPort);
        Object.assign(server, moved, { port: forwarded.port });
      },
      async dispose() {
        deathListeners.delete(id);
        await Promise.all([agent.disposeServer(id), forwarded.dispose()]);
      },
    };
    return server;
  };
}
