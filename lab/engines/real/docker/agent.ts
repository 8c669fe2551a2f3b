import type { Socket } from "node:net";
import type { RealServer } from "../../../services/contract/server.js";
import { Processes } from "../../../system/processes.js";
import { openLocalSite } from "../site/local-site.js";
import type { Site } from "../site/site.js";
import { type AgentApi, converse, type LabApi, type ServerPorts } from "./protocol.js";
import { Tunnel } from "./tunnel.js";

const portsOf = ({ peerPort, busPort }: RealServer): ServerPorts => ({ peerPort, busPort });

/** Lends the container's programs to the lab at the other end of the socket. */
export function serveLab(socket: Socket): void {
  const tunnel = new Tunnel("agent", () => lab);
  const servers = new Map<number, RealServer>();
  let site: Site;

  function serverOf(id: number): RealServer {
    const server = servers.get(id);
    if (!server) throw new Error("The trial is over.");
    return server;
  }

  const lab: LabApi = converse<LabApi, AgentApi>(socket, {
    ...tunnel.api,
    async open(service) {
      site = await openLocalSite(new Processes(), service, "docker");
      void site.toxiproxy.death.then(({ message }) => lab.toxiproxyDied(message));
      return { port: site.toxiproxy.port, server: site.server };
    },
    wallClock: () => Date.now(),
    async startServer(id, options) {
      servers.set(id, await site.startServer({ ...options, onDeath: ({ message }) => lab.serverDied(id, message) }));
      return portsOf(serverOf(id));
    },
    async restartServer(id, keepData) {
      await serverOf(id).restart(keepData);
      return portsOf(serverOf(id));
    },
    tellServer: (id, order) => serverOf(id)[order](),
    jumpClock: (id, byMs) => serverOf(id).jumpClock(byMs),
    async disposeServer(id) {
      await servers.get(id)?.dispose();
      servers.delete(id);
    },
  });
}
