import type { Socket } from "node:net";
import { dial } from "../../../system/sockets.js";
import type { ServerDirectory } from "../../contract/dialect.js";
import { encodeCommand, encodeReply, isError, isPush, itemsOf, OK, type Reply, ReplyReader } from "../resp.js";
import { type PortMap, readdressMessage, readdressReply } from "./addresses.js";
import { changesSubscriptions, nameOf, withAnyLogin } from "./commands.js";

interface UpstreamListener {
  /** Bytes for the client, in the server's order. Those that answer no command are pub/sub messages. */
  received(bytes: string, answersCommand: boolean): void;
  closed(): void;
}

/**
 * A subscription is answered by any number of frames, so the tap marks their end by leaving a pattern of its own.
 * A server that is loading takes that, and would refuse a PING.
 */
const END_MARK = "locklab:subscribed";

/** The lab ends a slow load when the fault heals, and a client that believed the server's estimate would sleep through that. */
const withShortEta = (bytes: string): string =>
  bytes.replace(/(?<=\r\nloading_eta_seconds:)\d+/, (seconds) => "1".padStart(seconds.length, "0"));

/** Ports differ from run to run, so a history numbers the servers from here. */
const FIRST_RECORDED_PORT = 7001;

/** The bytes of a frame that may have changed, in the protocol that it came in. */
const bytesOf = (changed: Reply, reply: Reply, bytes: string): string =>
  changed === reply ? bytes : encodeReply(changed, encodeReply(reply, 2) === bytes ? 2 : 3);

interface Pending {
  args: string[];
  marked: boolean;
  /** For a marked command. */
  refusal?: Reply;
  answer(reply: Reply | undefined): void;
}

/** The server's side of one tapped connection. It runs one command at a time, and tells replies from messages. */
export class Upstream {
  inTransaction = false;
  private queued: string[][] = [];
  private readonly socket: Socket;
  private pending: Pending | undefined;
  /** In RESP2 a message looks like a reply, and only this state tells them apart. */
  private subscribedInResp2 = false;
  /** The server counts them apart from other subscriptions. */
  private hasShardChannels = false;

  constructor(
    port: number,
    private readonly listener: UpstreamListener,
    private readonly servers: ServerDirectory,
  ) {
    const reader = new ReplyReader();
    this.socket = dial(port)
      .setEncoding("latin1")
      .on("data", (chunk: string) => {
        for (const { reply, bytes } of reader.feed(chunk)) this.route(reply, bytes);
      })
      .on("close", () => {
        this.answer(undefined);
        listener.closed();
      });
  }

  /** Gives the reply as a history has it, or nothing if the connection closes first. */
  run(args: string[]): Promise<Reply | undefined> {
    if (this.socket.destroyed) return Promise.resolve(undefined);
    const marked = changesSubscriptions(args) && !this.inTransaction;
    this.socket.write(
      encodeCommand(withAnyLogin(args)) + (marked ? encodeCommand(["PUNSUBSCRIBE", END_MARK]) : ""),
      "latin1",
    );
    return new Promise((answer) => {
      this.pending = { args, marked, answer };
    });
  }

  close(): void {
    this.socket.destroy();
  }

  private route(reply: Reply, bytes: string): void {
    const { pending } = this;
    if (pending?.marked) {
      const [kind, name, count] = itemsOf(reply);
      if (name === END_MARK) {
        this.subscribedInResp2 = Array.isArray(reply) && (count !== 0 || this.hasShardChannels);
        this.answer(pending.refusal ?? OK);
        return;
      }
      if (kind === "ssubscribe" || kind === "sunsubscribe") this.hasShardChannels = count !== 0;
      if (isError(reply)) pending.refusal = readdressReply(reply, pending.args, this.recordedPort);
      this.listener.received(
        isError(reply) ? this.replyBytes(reply, bytes, pending) : this.messageBytes(reply, bytes),
        true,
      );
    } else if (!pending || this.isMessage(reply)) {
      this.listener.received(this.messageBytes(reply, bytes), false);
    } else {
      const recorded = readdressReply(reply, pending.args, this.recordedPort, this.queued);
      this.listener.received(this.replyBytes(reply, bytes, pending), true);
      this.follow(pending.args, reply);
      this.answer(recorded);
    }
  }

  private readonly ownPort: PortMap = (port) => this.servers.linkTo(port)?.port;

  private readonly recordedPort: PortMap = (port) => {
    const link = this.servers.linkTo(port);
    return link && FIRST_RECORDED_PORT + link.place;
  };

  private replyBytes(reply: Reply, bytes: string, { args }: Pending): string {
    const own = bytesOf(readdressReply(reply, args, this.ownPort, this.queued), reply, bytes);
    return ["info", "exec"].includes(nameOf(args)) ? withShortEta(own) : own;
  }

  private messageBytes(message: Reply, bytes: string): string {
    return bytesOf(readdressMessage(message, this.servers.isSentinel, this.ownPort), message, bytes);
  }

  private isMessage(reply: Reply): boolean {
    return isPush(reply) || (this.subscribedInResp2 && Array.isArray(reply) && reply[0] !== "pong");
  }

  private follow(args: string[], reply: Reply): void {
    const name = nameOf(args);
    if (this.inTransaction && !isError(reply)) this.queued.push(args);
    if (name === "multi" && !isError(reply)) this.inTransaction = true;
    if (name === "exec" || name === "discard" || name === "reset") [this.inTransaction, this.queued] = [false, []];
    if (name === "reset") [this.subscribedInResp2, this.hasShardChannels] = [false, false];
  }

  private answer(reply: Reply | undefined): void {
    this.pending?.answer(reply);
    this.pending = undefined;
  }
}
