import { messageOf, UsageError } from "../../../model/errors.js";
import type { ServiceName } from "../../../model/service.js";
import type { ForwardedPort, PortForwarding } from "../../../services/contract/host.js";
import type { Site } from "../site/site.js";
import { Toxiproxy } from "../site/toxiproxy.js";
import { type Agent, containedServers, type DeathListeners } from "./contained-server.js";
import { startContainer } from "./container.js";
import { findDocker } from "./daemon.js";
import { serversImage } from "./image.js";
import { type AgentApi, CONTAINER_LOST, converse, type LabApi } from "./protocol.js";
import { watchForStalls } from "./stall-watch.js";
import { Tunnel, type TunnelApi } from "./tunnel.js";

/** One container, in which an agent starts Toxiproxy and each trial's servers just as the lab would on this machine. */
export async function openDockerSite(service: ServiceName, dockerfile: string): Promise<Site> {
  const docker = await findDocker();
  const { socket, remove } = await startContainer(docker, await serversImage(docker, dockerfile));
  const tunnel = new Tunnel("lab", () => agent);
  const deathListeners: DeathListeners = new Map();
  let die: (error: Error) => void = () => {};
  const death = new Promise<Error>((resolve) => {
    die = resolve;
  });
  const agent: Agent = converse<AgentApi, LabApi>(socket, {
    ...tunnel.api,
    serverDied: (id, message) => deathListeners.get(id)?.(new Error(message)),
    toxiproxyDied: (message) => die(new Error(message)),
  });
  socket.on("close", () => {
    die(new Error(CONTAINER_LOST));
    tunnel.close();
  });
  const close = async (): Promise<void> => {
    socket.destroy();
    await remove();
  };
  const forwarding: PortForwarding = {
    fromLab: (port) => forwardPort(tunnel.api, port),
    fromSite: (port) => forwardPort(agent, port),
  };
  try {
    const { port, server } = await agent.open(service);
    const toxiproxy = new Toxiproxy((await forwarding.fromLab(port)).port, death);
    const startServer = containedServers(agent, forwarding, deathListeners, service);
    const onStall = watchForStalls(() => agent.wallClock());
    return { server, startServer, toxiproxy, forwarding, clientsLibfaketime: undefined, onStall, close };
  } catch (error) {
    await close();
    throw new UsageError(`The lab's container cannot be used. ${messageOf(error)}`);
  }
}

async function forwardPort(end: Pick<TunnelApi, "listen" | "stopListening">, farPort: number): Promise<ForwardedPort> {
  const port = await end.listen(farPort);
  let isOpen = true;
  return {
    port,
    async dispose() {
      // A second time, the port could be forwarded anew.
      if (!isOpen) return;
      isOpen = false;
      await end.stopListening(port);
    },
  };
}
