import { connect, type Socket } from "node:net";
import { LOOPBACK } from "../../../system/sockets.js";
import { inTime } from "../../../system/waiting.js";
import { encodeCommand, isError, type Reply, ReplyReader } from "../resp.js";

/** The lab's own connection to a server, past Toxiproxy and the tap. It speaks byte strings, and never reconnects. */
export class Admin {
  private readonly socket: Socket;
  private readonly waiting: ((reply: Reply | undefined) => void)[] = [];

  constructor(port: number) {
    const reader = new ReplyReader();
    this.socket = connect({ host: LOOPBACK, port, noDelay: true })
      .setEncoding("latin1")
      .on("data", (bytes: string) => {
        for (const { reply } of reader.feed(bytes)) this.waiting.shift()?.(reply);
      })
      .on("error", () => {})
      .on("close", () => {
        for (const answer of this.waiting.splice(0)) answer(undefined);
      });
  }

  /** Rejects for an error reply. */
  async call(...args: string[]): Promise<Reply> {
    const reply = await inTime(`redis-server to answer ${args[0]}`, this.send(args));
    if (reply === undefined) throw new Error("redis-server closed the lab's connection.");
    if (isError(reply)) throw new Error(`redis-server refused the lab's ${args[0]}: ${reply.text}`);
    return reply;
  }

  close(): void {
    this.socket.destroy();
  }

  /** With no time limit. Gives nothing if the connection closes first. */
  send(args: string[]): Promise<Reply | undefined> {
    if (this.socket.destroyed) return Promise.resolve(undefined);
    this.socket.write(encodeCommand(args), "latin1");
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
