import { createServer, type Socket } from "node:net";
import type { Direction, Effect } from "../../../model/effects.js";
import type { Server } from "../../../model/lock.js";
import type { ServerEndpoint } from "../../../services/contract/endpoint.js";
import type { FaultProxy } from "../../../services/contract/host.js";
import type { Resource } from "../../../system/scope.js";
import { LOOPBACK, listen, SOCKET_OPTIONS } from "../../../system/sockets.js";
import type { LinkContext } from "./link-context.js";
import { TapConnection } from "./tap-connection.js";
import type { TapLink, TapRoute } from "./tap-queue.js";
import { TcpRelay } from "./tcp-relay.js";

type LinkEffect = Extract<Effect, { type: "latency" | "refuse" | "reset" }>;

/** The way from one client to one server: client → TCP relay → Toxiproxy → tap → server. */
export class ProxiedLink implements TapLink, Resource {
  relay: TcpRelay | undefined;
  private readonly tap = createServer(SOCKET_OPTIONS, (socket) => this.accept(socket));
  private readonly connections = new Map<Socket, TapConnection>();
  private readonly latencyMs: Record<Direction, number> = { requests: 0, replies: 0 };
  private requestsSlowSince = 0;
  private refusing = false;
  private proxy: FaultProxy | undefined;
  private tapPort = 0;
  /** Where the client reaches the proxy. */
  private port = 0;

  private constructor(
    private readonly trial: LinkContext,
    readonly route: TapRoute,
    readonly endpoint: ServerEndpoint,
  ) {}

  static async open(trial: LinkContext, route: TapRoute, endpoint: ServerEndpoint): Promise<ProxiedLink> {
    const link = await trial.scope.own(() => new ProxiedLink(trial, route, endpoint).listen());
    const tap = await trial.scope.own(() => trial.forwarding.fromSite(link.tapPort));
    const proxy = await trial.startProxy(tap.port);
    link.proxy = proxy;
    link.port = (await trial.scope.own(() => trial.forwarding.fromLab(proxy.address.port))).port;
    if (trial.hasRelays) link.relay = await trial.scope.own(() => new TcpRelay(trial, link.port).open());
    await link.followServer();
    return link;
  }

  /** What its client dials. */
  get address(): Server {
    return { host: LOOPBACK, port: this.relay?.port ?? this.port };
  }

  async apply(effect: LinkEffect): Promise<void> {
    switch (effect.type) {
      case "latency":
        this.latencyMs[effect.direction] = effect.ms;
        if (effect.direction === "requests") this.requestsSlowSince = this.trial.clock.now();
        return this.proxy?.setLatency(effect.direction, effect.ms);
      case "refuse":
        this.refusing = effect.on;
        return this.proxy?.setRefusing(effect.on);
      case "reset":
        // In the server's turn, so that a command that is running is still seen.
        return this.endpoint.turn(() => {
          if (effect.abrupt) this.relay?.resetAll();
          this.closeConnections();
        });
    }
  }

  async followServer(): Promise<void> {
    await this.relay?.follow(this.endpoint.state !== "stopped");
  }

  /** A request that comes sooner than the latency allows had passed Toxiproxy before it began, so the tap delays it. */
  holdMs(arrivedAt: number): number {
    const { requestsSlowSince: since } = this;
    const ms = this.latencyMs.requests;
    return arrivedAt < since + ms ? Math.max(arrivedAt, since) + ms - this.trial.clock.now() : 0;
  }

  /** Whether all that the client sent has been answered and read, or a fault makes that not worth waiting for. */
  hasSettled({ dialling, sent, received }: Traffic): boolean {
    const { requests, replies } = this.latencyMs;
    const isServed = this.endpoint.state === "running" && this.endpoint.admits(this.route.client);
    if (requests > 0 || replies > 0 || this.refusing || !isServed) return true;
    const tapped = { sent: 0, received: 0 };
    for (const [socket, connection] of this.connections) {
      if (!socket.writable) continue;
      if (!connection.isQuiet) return false;
      tapped.sent += socket.bytesRead;
      tapped.received += socket.bytesWritten;
    }
    return !dialling && tapped.sent === sent && tapped.received === received;
  }

  async dispose(): Promise<void> {
    this.tap.close();
    this.closeConnections();
    for (const socket of this.connections.keys()) socket.destroy();
  }

  private async listen(): Promise<this> {
    this.tapPort = await listen(this.tap);
    this.tap.on("error", this.trial.fail);
    return this;
  }

  /** A connection is kept after its socket has gone, since it may still have requests to run. */
  private accept(socket: Socket): void {
    this.connections.set(socket, new TapConnection(this.trial, this, socket));
  }

  private closeConnections(): void {
    for (const connection of this.connections.values()) connection.close();
  }
}

/** The bytes on a client's open sockets to one server. */
export interface Traffic {
  /** One of them has yet to begin its handshake. */
  dialling: boolean;
  sent: number;
  received: number;
}
