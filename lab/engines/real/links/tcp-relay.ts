import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { deploymentOf } from "../../../model/deployment.js";
import type { Plan } from "../../../model/plan.js";
import type { Resource } from "../../../system/scope.js";
import { dial, listen, reset, SOCKET_OPTIONS } from "../../../system/sockets.js";
import { Orphan } from "../../orphan.js";
import type { LinkContext } from "./link-context.js";

/** A relay is one more hop, so only a plan that uses it has one. */
export const needsRelays = (plan: Plan): boolean =>
  plan.faults.some(
    (fault) =>
      ["server-down", "restart-empty", "leader-loss", "client-vanish"].includes(fault.kind) ||
      (fault.kind === "failover" && deploymentOf(plan) !== "standalone") ||
      (fault.kind === "reset" && fault.abrupt),
  );

/** The port that a client dials. It does what Toxiproxy cannot: refuse a dial, reset at once, and keep a FIN back. */
export class TcpRelay implements Resource {
  port = 0;
  private readonly listener = createServer(SOCKET_OPTIONS);
  private readonly sockets = new Set<Socket>();
  /** The client's side of each connection that is carried, with Toxiproxy's. */
  private readonly carried = new Map<Socket, Socket>();
  /** Set while the server's host has vanished: what is waiting for it to return. */
  private onReturn: (() => void)[] | undefined;
  private isClientGone = false;
  private isDisposed = false;

  constructor(
    private readonly trial: LinkContext,
    private readonly proxyPort: number,
  ) {}

  async open(): Promise<this> {
    this.port = await listen(this.listener);
    // While this connection lives the kernel gives the port to nobody else, so a refused client reaches no other server.
    this.own(dial(this.port));
    this.own((await once(this.listener, "connection"))[0]);
    this.listener.on("error", this.trial.fail).on("connection", (socket) => this.admit(this.own(socket)));
    return this;
  }

  /** Refuses dials for as long as the server is down, unless its host has vanished. */
  async follow(isServerUp: boolean): Promise<void> {
    if (!isServerUp) {
      if (!this.onReturn) this.listener.close();
      return;
    }
    const waiting = this.onReturn ?? [];
    this.onReturn = undefined;
    for (const run of waiting) run();
    if (!this.listener.listening && !this.isDisposed) await listen(this.listener, this.port);
  }

  resetAll(): void {
    for (const client of this.cutAll()) reset(client);
  }

  serverVanishes(): void {
    this.onReturn = this.cutAll().map((client) => {
      const orphan = new Orphan(() => reset(client));
      client.on("data", () => orphan.spoke()).on("end", () => orphan.spoke());
      return () => orphan.hostIsBack(this.trial.clock);
    });
  }

  clientVanishes(): void {
    this.isClientGone = true;
  }

  async dispose(): Promise<void> {
    this.isDisposed = true;
    this.listener.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private own(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => this.sockets.delete(socket));
  }

  private admit(client: Socket): void {
    if (this.onReturn) this.onReturn.push(() => client.destroyed || this.admit(client));
    else this.carry(client, this.own(dial(this.proxyPort, SOCKET_OPTIONS)));
  }

  private carry(client: Socket, proxy: Socket): void {
    this.carried.set(client, proxy);
    // An end waits for the gate, so that a client that dials again finds the whole fault in place.
    const passEnd = (end: () => void): void =>
      this.trial.gate.whenOpen(() => this.carried.has(client) && !this.isClientGone && end());
    const pass = (from: Socket, to: Socket): void => {
      from.on("data", (bytes) => to.writable && to.write(bytes));
      from.on("end", () => passEnd(() => to.end()));
      from.on("error", () => passEnd(() => reset(to)));
    };
    pass(client, proxy);
    pass(proxy, client);
  }

  private cutAll(): Socket[] {
    const clients = [...this.carried.keys()];
    for (const proxy of this.carried.values()) proxy.destroy();
    this.carried.clear();
    return clients;
  }
}
