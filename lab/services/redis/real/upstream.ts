import type { Socket } from "node:net";
import { dial } from "../../../system/sockets.js";
import { encodeCommand, isError, isPush, itemsOf, OK, type Reply, ReplyReader } from "../resp.js";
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

interface Pending {
  name: string;
  marked: boolean;
  /** For a marked command. */
  refusal?: Reply;
  answer(reply: Reply | undefined): void;
}

/** The server's side of one tapped connection. It runs one command at a time, and tells replies from messages. */
export class Upstream {
  inTransaction = false;
  private readonly socket: Socket;
  private pending: Pending | undefined;
  /** In RESP2 a message looks like a reply, and only this state tells them apart. */
  private subscribedInResp2 = false;
  /** The server counts them apart from other subscriptions. */
  private hasShardChannels = false;

  constructor(
    port: number,
    private readonly listener: UpstreamListener,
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

  /** Gives nothing if the connection closes first. */
  run(args: string[]): Promise<Reply | undefined> {
    if (this.socket.destroyed) return Promise.resolve(undefined);
    const marked = changesSubscriptions(args) && !this.inTransaction;
    this.socket.write(
      encodeCommand(withAnyLogin(args)) + (marked ? encodeCommand(["PUNSUBSCRIBE", END_MARK]) : ""),
      "latin1",
    );
    return new Promise((answer) => {
      this.pending = { name: nameOf(args), marked, answer };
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
      if (isError(reply)) pending.refusal = reply;
      this.listener.received(bytes, true);
    } else if (!pending || this.isMessage(reply)) {
      this.listener.received(bytes, false);
    } else {
      this.follow(pending.name, reply);
      const mayHoldInfo = pending.name === "info" || pending.name === "exec";
      this.listener.received(mayHoldInfo ? withShortEta(bytes) : bytes, true);
      this.answer(reply);
    }
  }

  private isMessage(reply: Reply): boolean {
    return isPush(reply) || (this.subscribedInResp2 && Array.isArray(reply) && reply[0] !== "pong");
  }

  private follow(name: string, reply: Reply): void {
    if (name === "multi" && !isError(reply)) this.inTransaction = true;
    if (name === "exec" || name === "discard" || name === "reset") this.inTransaction = false;
    if (name === "reset") [this.subscribedInResp2, this.hasShardChannels] = [false, false];
  }

  private answer(reply: Reply | undefined): void {
    this.pending?.answer(reply);
    this.pending = undefined;
  }
}
