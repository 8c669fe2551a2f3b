import type { BirpcReturn } from "birpc";
import type { ForwardedPort, PortForwarding } from "../../../services/contract/host.js";
import type { RealServer } from "../../../services/contract/server.js";
import type { AgentApi, LabApi, ServerPorts } from "./protocol.js";

export type Agent = BirpcReturn<AgentApi, LabApi>;

/** A server's process in the container, which the agent signals for the lab. */
export class ContainedServer implements RealServer {
  port = 0;
  peerPort = 0;
  busPort = 0;
  private forwarded: ForwardedPort | undefined;

  constructor(
    private readonly agent: Agent,
    private readonly forwarding: PortForwarding,
    private readonly id: number,
    private readonly onDisposed: () => void,
  ) {}

  async foundAt({ peerPort, busPort }: ServerPorts): Promise<void> {
    this.forwarded = await this.forwarding.fromLab(peerPort);
    this.port = this.forwarded.port;
    this.peerPort = peerPort;
    this.busPort = busPort;
  }

  freeze(): Promise<void> {
    return this.agent.tellServer(this.id, "freeze");
  }

  thaw(): Promise<void> {
    return this.agent.tellServer(this.id, "thaw");
  }

  jumpClock(byMs: number): Promise<void> {
    return this.agent.jumpClock(this.id, byMs);
  }

  async kill(): Promise<void> {
    await Promise.all([this.agent.tellServer(this.id, "kill"), this.stopForwarding()]);
  }

  async restart(keepData: boolean): Promise<void> {
    await this.foundAt(await this.agent.restartServer(this.id, keepData));
  }

  async dispose(): Promise<void> {
    this.onDisposed();
    await Promise.all([this.agent.disposeServer(this.id), this.stopForwarding()]);
  }

  /** Its port in the container may become another trial's. */
  private async stopForwarding(): Promise<void> {
    await this.forwarded?.dispose();
  }
}
