import { messageOf } from "../../model/errors.js";
import { INJECTED_ERROR, isAllowedWhileBusy } from "../../services/redis/busy.js";
import { isHandshake } from "../../services/redis/handshake.js";
import { BLOCKED, NO_REPLY } from "../../services/redis/model/contract.js";
import type { ClientSession } from "../../services/redis/model/session.js";
import { CommandReader, describeReply, encodeReply, errorReply, OK, type Reply } from "../../services/redis/resp.js";
import { Orphan } from "../orphan.js";
import type { Actor } from "./actor.js";
import { DelayLine } from "./delay-line.js";
import type { Endpoint } from "./deployments/topology.js";
import type { Link } from "./link.js";
import type { Random } from "./random.js";
import type { Scheduler } from "./scheduler.js";
import { SimSocket, type Wire } from "./socket.js";

/** Never zero: some libraries renew in a tight loop, which would freeze virtual time. */
const oneWayMs = (random: Random): number => 0.1 + 0.3 * random();

/** Subcommands of CLIENT that change nothing. Clients spend a tenth of a trial on the error where one is refused. */
const COURTESIES = new Set(["SETINFO", "MAINT_NOTIFICATIONS"]);

const END = Symbol("end of stream");
const NO_CHANGES: readonly [] = [];

/** One TCP connection. It does for the simulator what Toxiproxy and the tap do for real servers. */
export class Connection implements Wire {
  readonly socket: SimSocket;
  readonly requests: DelayLine<string[] | typeof END>;
  readonly replies: DelayLine<string | typeof END>;
  private readonly scheduler: Scheduler;
  private readonly reader = new CommandReader();
  private session: ClientSession | undefined;
  private open = false;
  private orphan: Orphan | undefined;
  /** What was written while the server's host was away, and the dial had yet to go through. */
  private unsent: string | undefined;
  private serving = false;
  /** The first command in line, once the director has been told of it. */
  private announced: string[] | undefined;
  private blockedOn: string[] | undefined;
  /** What is on its way to the server in the same packet. */
  private packet: { bytes: string; sentAt: number } | undefined;
  private lastRequestAt = 0;
  private lastReplyAt = 0;
  private lastCommandAt: number | undefined;

  constructor(
    private readonly link: Link,
    private readonly actor: Actor,
    private readonly endpoint: Endpoint,
  ) {
    this.scheduler = actor.world.scheduler;
    this.socket = new SimSocket(actor, endpoint.address, this);
    this.requests = new DelayLine(this.scheduler, undefined, () => this.serve());
    this.replies = new DelayLine(this.scheduler, undefined, () => this.flush());
    this.dial();
  }

  get client(): string {
    return this.link.client;
  }

  send(bytes: string): void {
    if (this.actor.dead) return;
    if (this.unsent !== undefined) {
      this.unsent += bytes;
      return;
    }
    if (this.packet?.sentAt === this.scheduler.now) {
      this.packet.bytes += bytes;
      return;
    }
    const packet = { bytes, sentAt: this.scheduler.now };
    this.packet = packet;
    this.toServer(() => this.arrive(packet.bytes));
  }

  hangUp(): void {
    this.toServer(() => {
      this.orphan?.spoke();
      this.link.director.hungUp(this.client, this.lastCommandAt);
      this.requests.add(END, true);
      this.serve();
    });
  }

  /** From the server's side: what has not run is lost, and the client learns of it after the replies already sent. */
  close(): void {
    if (!this.open) return;
    this.leaveServer();
    this.replies.add(END, true);
    this.flush();
  }

  /** A TCP reset, which waits for no reply that is held up. */
  reset(): void {
    this.drop();
    this.toClient(() => this.socket.resetByPeer());
  }

  /** The server's host has vanished. */
  abandon(): Orphan {
    this.drop();
    this.orphan = new Orphan(() => this.reset());
    return this.orphan;
  }

  /** Runs the commands that can run now. */
  serve(): void {
    if (this.serving) return;
    this.serving = true;
    for (let args = this.requests.peek(); args && this.open; args = this.requests.peek()) {
      const { link, endpoint } = this;
      if (args === END || endpoint.shuns?.(link.client)) this.close();
      else if (this.blockedOn || endpoint.machine.paused) break;
      else if (this.announced !== args && !endpoint.isVoter && !isHandshake(args)) {
        // This can set off a fault, so everything is looked at again.
        this.announced = args;
        link.director.beforeCommand(link.client, link.node);
      } else this.execute(args);
    }
    this.serving = false;
    this.flush();
  }

  private dial(): void {
    const { link, socket, endpoint } = this;
    const early = this.unsent;
    this.unsent = undefined;
    if (endpoint.machine.onReturn) {
      this.unsent = early ?? "";
      endpoint.machine.onReturn.push(() => socket.destroyed || this.actor.dead || this.dial());
    } else if (endpoint.machine.stopped) {
      this.toClient(() => socket.refused());
    } else {
      this.open = true;
      this.requests.setLatency(link.latency.requests);
      this.replies.setLatency(link.latency.replies);
      link.connections.add(this);
      endpoint.machine.connections.add(this);
      this.toClient(() => socket.connected());
      if (early) this.send(early);
    }
  }

  private leaveServer(): void {
    if (this.open) this.session?.close();
    this.open = false;
    this.endpoint.machine.connections.delete(this);
    this.requests.clear();
  }

  private drop(): void {
    this.leaveServer();
    this.replies.clear();
    this.link.connections.delete(this);
  }

  private arrive(bytes: string): void {
    this.orphan?.spoke();
    if (this.link.refusing && this.open) this.reset();
    if (!this.open) return;
    try {
      for (const args of this.reader.feed(bytes)) this.requests.add(args);
    } catch (error) {
      this.link.director.fail({ kind: "lock-file", message: `The lock does not speak RESP: ${messageOf(error)}` });
    }
    this.serve();
  }

  private execute(args: string[]): void {
    const { link } = this;
    this.requests.take();
    this.session ??= this.endpoint.machine.redis.connect({
      push: (reply) => {
        this.reply(reply);
        if (!this.serving) this.flush();
      },
      unblocked: (reply) => this.scheduler.after(0, this.endpoint.machine, () => this.unblock(reply)),
    });
    if (this.announced !== args) {
      const reply = COURTESIES.has(args[1] ?? "") ? OK : (this.endpoint.answer?.(args) ?? this.session.execute(args));
      if (reply !== BLOCKED && reply !== NO_REPLY) this.reply(reply);
      if (this.session.quitting) this.close();
    } else if (link.failNext && !this.session.inTransaction && !isAllowedWhileBusy(args)) {
      link.failNext = false;
      this.finish(args, errorReply(INJECTED_ERROR));
    } else {
      const reply = this.endpoint.answer?.(args) ?? this.session.execute(args);
      if (reply === BLOCKED) this.blockedOn = args;
      else this.finish(args, reply);
    }
  }

  private unblock(reply: Reply): void {
    const args = this.blockedOn;
    this.blockedOn = undefined;
    if (args && this.open) this.finish(args, reply);
    if (this.session?.quitting) this.close();
    this.serve();
  }

  private finish(args: string[], reply: Reply | typeof NO_REPLY): void {
    const { client, node, director } = this.link;
    const changes = this.endpoint.machine.takeChanges();
    this.lastCommandAt = this.scheduler.now;
    director.afterCommand({
      type: "command",
      time: this.scheduler.now,
      client,
      node,
      args,
      reply: reply === NO_REPLY ? "OK" : describeReply(reply),
      changes: changes.length > 0 ? changes : NO_CHANGES,
    });
    if (reply !== NO_REPLY) this.reply(reply);
  }

  private reply(reply: Reply): void {
    if (this.open) this.replies.add(encodeReply(reply, this.session?.protocol ?? 2));
  }

  private flush(): void {
    let bytes = "";
    let item = this.replies.take();
    for (; typeof item === "string"; item = this.replies.take()) bytes += item;
    if (bytes) this.toClient(() => this.socket.received(bytes));
    if (item !== END) return;
    this.link.connections.delete(this);
    this.toClient(() => this.socket.closedByPeer());
  }

  private toServer(run: () => void): void {
    this.lastRequestAt = Math.max(this.lastRequestAt, this.scheduler.now + oneWayMs(this.link.random));
    this.scheduler.at(this.lastRequestAt, undefined, run);
  }

  private toClient(run: () => void): void {
    this.lastReplyAt = Math.max(this.lastReplyAt, this.scheduler.now + oneWayMs(this.link.random));
    this.scheduler.at(this.lastReplyAt, this.actor, run);
  }
}
