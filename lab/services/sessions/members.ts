import { range } from "../../model/numbers.js";
import { type Resource, Scope } from "../../system/scope.js";
import type { ServiceHost } from "../contract/host.js";
import type { RealServer } from "../contract/server.js";
import { PeerNetwork } from "./peer-network.js";
import { reservePorts } from "./ports.js";

/** Which member of an ensemble a server is, and the ports of each. */
export interface MemberConfig {
  index: number;
  /** The first of each member's is for clients. */
  ports: number[][];
  /** Whether the plan may restart it with its data. If not, it may keep them in memory. */
  durable: boolean;
  /** The port of a SOCKS proxy through which it must dial the other members, if the plan may cut it off from them. */
  proxyPort?: number | undefined;
}

/** All that a plan decides of how its members start. */
export interface MemberLayout {
  size: number;
  portsPerMember: number;
  hasNetwork: boolean;
  durable: boolean;
  jumpsClock: boolean;
}

export type MemberSite = Pick<ServiceHost, "forwarding" | "startLastingServer">;

/** The servers of one ensemble, with their ports and the network between them. They may outlast a trial. */
export class Members implements Resource {
  servers: RealServer[] = [];
  network: PeerNetwork | undefined;
  /** Told if one ends of its own accord. */
  onDeath: (error: Error) => void = () => {};
  /** Those that a fault has killed, and not brought back. */
  killed: RealServer[] = [];
  isOver = false;
  private readonly scope = new Scope();

  constructor(readonly layout: MemberLayout) {}

  async start({ forwarding, startLastingServer }: MemberSite, onDeath: Members["onDeath"]): Promise<void> {
    this.onDeath = onDeath;
    const { scope } = this;
    const { size, portsPerMember, hasNetwork, durable, jumpsClock } = this.layout;
    const reserving = range(size).map(() => scope.own(() => reservePorts(portsPerMember)));
    const ports = (await Promise.all(reserving)).map((reservation) => reservation.ports);
    if (hasNetwork) this.network = await PeerNetwork.open({ scope, forwarding }, ports);
    const start = (index: number): Promise<RealServer> => {
      const mode: MemberConfig = { index, ports, durable, proxyPort: this.network?.proxyPorts[index] };
      return scope.own(() => startLastingServer({ mode, jumpsClock, onDeath: (error) => this.onDeath(error) }));
    };
    this.servers = await Promise.all(range(size).map(start));
  }

  dispose(): Promise<void> {
    this.isOver = true;
    return this.scope.close();
  }
}
