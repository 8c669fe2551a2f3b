import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import type { Resource } from "../../system/scope.js";
import { dial, listen, SOCKET_OPTIONS } from "../../system/sockets.js";
import type { ServiceHost } from "../contract/host.js";
import { acceptSocks, SOCKS_CONNECTED } from "./socks.js";

/**
 * The network between the members, by their places. Each dials the others through a SOCKS proxy of its own. A proxy
 * in front of each member could not tell who dials, and members tell each other their addresses.
 */
export class PeerNetwork implements Resource {
  /** Each member's proxy, as that member dials it. */
  readonly proxyPorts: number[] = [];
  private readonly proxies: Server[] = [];
  /** Who listens on each port, and the lab's way to it. */
  private readonly targets = new Map<number, { member: number; port: number }>();
  /** With the members at their ends. */
  private readonly sockets = new Map<Socket, number[]>();
  private isolated: number | undefined;
  private readonly awaitingHeal: (() => void)[] = [];

  static async open({ scope, forwarding }: Pick<ServiceHost, "scope" | "forwarding">, ports: number[][]) {
    const network = await scope.own(async () => new PeerNetwork());
    for (const [member, [, ...peerPorts]] of ports.entries()) {
      for (const port of peerPorts)
        network.targets.set(port, { member, port: (await scope.own(() => forwarding.fromLab(port))).port });
      const port = await network.listenFor(member);
      network.proxyPorts.push((await scope.own(() => forwarding.fromSite(port))).port);
    }
    return network;
  }

  /** Whether any of the member's traffic passes here. If none does, it has gone round its proxy. */
  carries(member: number): boolean {
    return [...this.sockets.values()].some((ends) => ends.length > 1 && ends.includes(member));
  }

  /** Nothing passes to or from the member, and nothing is lost: TCP delivers it after `heal`. */
  isolate(member: number): void {
    this.isolated = member;
  }

  heal(): void {
    this.isolated = undefined;
    for (const resume of this.awaitingHeal.splice(0)) resume();
  }

  /** Closes the member's connections at both ends. */
  disconnect(member: number): void {
    for (const [socket, ends] of this.sockets) if (ends.includes(member)) socket.destroy();
  }

  async dispose(): Promise<void> {
    for (const proxy of this.proxies) proxy.close();
    for (const socket of this.sockets.keys()) socket.destroy();
    this.targets.clear();
    this.heal();
  }

  private async listenFor(member: number): Promise<number> {
    const proxy = createServer(SOCKET_OPTIONS, (socket) => this.carry(member, socket).catch(() => socket.destroy()));
    this.proxies.push(proxy);
    return listen(proxy.unref());
  }

  private async carry(from: number, near: Socket): Promise<void> {
    const ends = [from];
    this.track(near, ends);
    const target = this.targets.get(await acceptSocks(near));
    if (!target) throw new Error("A member may dial only other members.");
    ends.push(target.member);
    await this.passable(ends);
    const reach = (): Socket => this.track(dial(target.port, SOCKET_OPTIONS), ends);
    // The way into a container takes every dial, and resets it later. A follower that is early for its new leader
    // tries again only if it is refused, so an empty connection first shows whether anyone listens.
    await once(reach().resume().end(), "end");
    await this.passable(ends);
    if (near.destroyed) return;
    const far = reach();
    await once(far, "connect");
    near.write(SOCKS_CONNECTED);
    await Promise.all([this.pass(near, far, ends), this.pass(far, near, ends)]);
  }

  private pass(source: Socket, sink: Socket, ends: number[]): Promise<void> {
    const passable = (): Promise<void> => this.passable(ends);
    async function* held(): AsyncGenerator<Buffer> {
      try {
        // The usual iterator would close the other direction too.
        for await (const chunk of source.iterator({ destroyOnReturn: false })) yield passable().then(() => chunk);
      } finally {
        // Nor does one side learn that the other has hung up.
        await passable();
      }
    }
    return pipeline(held, sink);
  }

  private async passable(ends: number[]): Promise<void> {
    while (ends.some((end) => end === this.isolated)) await new Promise<void>((go) => this.awaitingHeal.push(go));
  }

  private track(socket: Socket, ends: number[]): Socket {
    this.sockets.set(socket, ends);
    return socket.on("error", () => {}).on("close", () => this.sockets.delete(socket));
  }
}
