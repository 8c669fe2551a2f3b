import type { Socket } from "node:net";
import { dial } from "../../system/sockets.js";
import { encode, errorWords, int32At, messageReader, type PostgresMessage } from "./messages.js";

interface Listener {
  opened(session: string): void;
  received(bytes: string, answersRequest: boolean): void;
  closed(): void;
}

interface Pending {
  /** The type of the last message sent. */
  last: string;
  /** Before a Flush each message gets one closing answer, and no ReadyForQuery follows. */
  unanswered: number;
  bytes: string;
  outcome?: string;
  firstValue?: string | undefined;
  resolve(reply: string | undefined): void;
}

/** ParseComplete, BindComplete, CloseComplete; RowDescription, NoData; CommandComplete, EmptyQuery, PortalSuspended. */
const CLOSING_ANSWERS = "123TnCIs";
const COPY_FAIL: PostgresMessage = { type: "f", body: "locklab does not carry COPY FROM STDIN. Use INSERT.\0" };

/** Only a truth value or a short number, which is no secret. */
function firstValueOf({ body }: PostgresMessage): string | undefined {
  const value = body.slice(6, 6 + Math.max(0, int32At(body, 2)));
  return /^([tf]|-?\d{1,9})$/.test(value) ? value : undefined;
}

/** The server's side of one connection, which runs one request at a time. */
export class Backend {
  session: string | undefined;
  /** Whether it is outside any transaction, with nothing left to Sync. */
  isIdle = true;
  /** After an error the server ignores all up to a Sync. */
  private isSkipping = false;
  private pending: Pending | undefined;
  private readonly socket: Socket;

  constructor(
    port: number,
    private readonly listener: Listener,
  ) {
    const reader = messageReader();
    this.socket = dial(port)
      .on("data", (bytes) => {
        for (const message of reader.feed(bytes)) this.receive(message);
      })
      .on("close", () => this.end());
  }

  /** Gives the reply in a few words, or nothing if the connection closes first. */
  run(messages: PostgresMessage[]): Promise<string | undefined> {
    if (this.socket.destroyed) return Promise.resolve(undefined);
    const last = messages.at(-1)?.type ?? "";
    this.socket.write(messages.map(encode).join(""), "latin1");
    const isIgnored = this.isSkipping && last !== "S" && last !== "X";
    if (isIgnored || (last === "H" && messages.length === 1)) return Promise.resolve("no answer");
    this.isIdle = false;
    return new Promise((resolve) => {
      this.pending = { last, unanswered: last === "H" ? messages.length - 1 : Infinity, bytes: "", resolve };
    });
  }

  close(): void {
    this.socket.destroy();
  }

  private receive(message: PostgresMessage): void {
    const { pending } = this;
    const isNotification = message.type === "A" && !pending?.bytes;
    if (!pending || isNotification) this.listener.received(encode(message), false);
    else if (message.type === "G") this.refuseCopy(pending);
    else this.gather(message, pending);
  }

  private gather(message: PostgresMessage, pending: Pending): void {
    const { type, body } = message;
    pending.bytes += encode(message);
    if (type === "K") {
      this.session = String(int32At(body, 0));
      this.listener.opened(this.session);
    }
    if (type === "D") pending.firstValue ??= firstValueOf(message);
    if (type === "C") pending.outcome = [body.slice(0, -1), pending.firstValue].filter(Boolean).join(": ");
    if (type === "E") pending.outcome = errorWords(message);
    if (type === "E" && pending.last === "H") this.isSkipping = true;
    if (type === "Z") [this.isIdle, this.isSkipping] = [body === "I", false];
    if (CLOSING_ANSWERS.includes(type)) pending.unanswered--;
    if (type === "Z" || pending.unanswered === 0 || (type === "E" && this.isSkipping)) {
      this.pending = undefined;
      this.listener.received(pending.bytes, true);
      pending.resolve(pending.outcome ?? "OK");
    }
  }

  /** The server would wait for the client in the middle of a command. It has ignored any Sync that came with it. */
  private refuseCopy({ last }: Pending): void {
    this.socket.write(encode(COPY_FAIL) + (last === "S" ? encode({ type: "S", body: "" }) : ""), "latin1");
  }

  private end(): void {
    const { pending } = this;
    this.pending = undefined;
    if (pending?.bytes) this.listener.received(pending.bytes, false);
    pending?.resolve(pending.last === "X" ? "closed" : undefined);
    this.listener.closed();
  }
}
