import type { Socket } from "node:net";
import { messageOf } from "../../../model/errors.js";
import { SERVICES } from "../../../model/service.js";
import type { RequestQueue, TappedConnection } from "../../../services/contract/dialect.js";
import type { LinkContext } from "./link-context.js";
import { type TapLink, TapQueue } from "./tap-queue.js";

/** One client connection through the tap. Its service's dialect reads it, and its queues run what it asks. */
export class TapConnection implements TappedConnection {
  closed = false;
  lastCommandAt: number | undefined;
  /** One side has hung up. What a client had sent by then still lands, up to a command that blocks. */
  private peerLeft = false;
  private readonly queues: TapQueue[] = [];
  private readonly leaveServer: () => void;

  constructor(
    private readonly trial: LinkContext,
    private readonly link: TapLink,
    readonly socket: Socket,
  ) {
    link.endpoint.connections.add(this);
    const hungUp = (): void => {
      trial.director.hungUp(this.client, this.lastCommandAt);
      this.serverLeft();
    };
    socket.on("end", hungUp).on("error", hungUp);
    this.leaveServer = trial.dialect(this);
  }

  get client(): string {
    return this.link.route.client;
  }

  get isQuiet(): boolean {
    return this.queues.every((queue) => queue.isQuiet);
  }

  get isSentinel(): boolean {
    return this.link.endpoint.isSentinel;
  }

  linkTo(peerPort: number) {
    return this.link.route.linkTo(peerPort);
  }

  serverPort(): number {
    return this.link.endpoint.server.port;
  }

  openQueue(): RequestQueue {
    const queue = new TapQueue(this.trial, this.link, this);
    this.queues.push(queue);
    return queue;
  }

  opened(session: string): void {
    this.link.endpoint.tracker.owners?.set(session, this.client);
  }

  serverLeft(): void {
    this.peerLeft = true;
    this.windDown();
  }

  garbled(error: unknown): void {
    if (this.closed) return;
    this.close();
    const { title } = SERVICES[this.trial.service];
    const message = `The lock does not speak ${title}'s protocol: ${messageOf(error)}. Does it declare the right service?`;
    this.trial.director.fail({ kind: "lock-file", message });
  }

  /** Closes if a side has left and no queue is busy. A queue asks again when it no longer is. */
  windDown(): void {
    if (this.peerLeft && !this.queues.some((queue) => queue.isBusy)) this.trial.gate.whenOpen(() => this.close());
  }

  /** What has not run is lost, and so is a reply that has not left. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.link.endpoint.connections.delete(this);
    this.leaveServer();
    // It goes on reading, so that Toxiproxy can still get rid of requests that it holds.
    this.socket.end();
  }
}
