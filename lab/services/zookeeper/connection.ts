import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { dial } from "../../system/sockets.js";
import { framed, messageReader } from "./jute.js";
import { EVENT_XID } from "./protocol.js";

interface ConnectionListener {
  /** Every message, in the server's order. */
  received(message: Buffer, isEvent: boolean): void;
  closed(): void;
}

/** A connection to one member, which answers every message, in order. */
export class MemberConnection {
  private readonly socket: Socket;
  private readonly waiting: ((answer?: Buffer) => void)[] = [];

  constructor(port: number, listener?: ConnectionListener) {
    const reader = messageReader();
    this.socket = dial(port)
      .on("data", (chunk) => {
        for (const message of reader.feed(chunk)) {
          const isEvent = message.readInt32BE() === EVENT_XID;
          listener?.received(message, isEvent);
          if (!isEvent) this.waiting.shift()?.(message);
        }
      })
      .on("close", () => {
        for (const answer of this.waiting.splice(0)) answer();
        listener?.closed();
      });
  }

  /** Gives nothing if the connection closes first. */
  async send(message: Buffer): Promise<Buffer | undefined> {
    if (this.socket.destroyed) return undefined;
    this.socket.write(framed(message));
    return new Promise((answer) => this.waiting.push(answer));
  }

  close(): void {
    this.socket.destroy();
  }
}

/** An operator's question, such as `srvr`. It takes a connection of its own, and is answered in text. */
export function askFourLetters(port: number, word: string): Promise<string> {
  const socket = dial(port);
  socket.write(word);
  return text(socket);
}
