import type { Socket } from "node:net";

/** One message of a client's, which the tap may hold back, refuse or run. */
export interface TappedRequest {
  /** Its words in a history: a name, then its key if it has one. Byte strings, and never a password. */
  readonly args: string[];
  /** A `handshake` is neither counted, failed nor recorded. A `renew` keeps the client's sessions alive. */
  readonly kind: "handshake" | "read" | "renew" | "write";
  /** Whether it keeps them alive though it is a `write`. */
  readonly alsoRenews?: boolean;
  /** The session that it ends, if it does. */
  readonly ends?: string | undefined;
  /** The session that it runs in, where that is its connection. What goes with another is never its doing. */
  readonly session?: string | undefined;
  /**
   * How long the server's other commands wait for its reply: 0 if it may wait for one of them. Default: for good.
   * Where the observer has `isWaiting`, they go on only once that says so, and this is how often it is asked.
   */
  turnMs?(): number;
  /** Sends it on, and posts its reply. Gives that reply in a few words, or nothing if the connection closes first. */
  run(): Promise<string | undefined>;
  /** Posts an error in the service's own form without running it, and gives its words. Nothing if it cannot fail. */
  fail(): string | undefined;
}

/** Requests that run strictly in order: those of one connection, or of one stream where a connection has many. */
export interface RequestQueue {
  request(request: TappedRequest): void;
  /** Runs `deliver` once the lab has seen what the running request did, and no fault is being put in place. */
  reply(deliver: () => void): void;
  /** The same for what the server says of its own accord. It keeps its place among the replies. */
  push(deliver: () => void): void;
}

/** What it takes to give one client its own addresses for the servers. */
export interface ServerDirectory {
  /** Whether the server at the other end is a Sentinel. */
  readonly isSentinel: boolean;
  /** The client's link to the server that the others know by this port: where it listens, and its place among the links. */
  linkTo(peerPort: number): { port: number; place: number } | undefined;
}

/** One client connection, as a dialect is given it. */
export interface TappedConnection extends ServerDirectory {
  readonly socket: Socket;
  /** On loopback. Dial it only from a request's `run`: before that the server may be down. */
  serverPort(): number;
  openQueue(): RequestQueue;
  /** This client opened the session, so the session's keys are its marks. */
  opened(session: string): void;
  /** The server's side has closed. The tap closes the client's in turn. */
  serverLeft(): void;
  /** The client does not speak the protocol, which ends the trial. */
  garbled(error: unknown): void;
}

/** Reads one service's protocol on a connection. What it returns closes the server's side. */
export type Dialect = (tap: TappedConnection) => () => void;

export const handshake = (args: string[], run: TappedRequest["run"]): TappedRequest => ({
  args,
  kind: "handshake",
  run,
  fail: () => undefined,
});

/** What a queue runs to deliver these bytes, if the client is still there. A string is a byte string. */
export const sending = (socket: Socket, bytes: Buffer | string) => (): void =>
  void (socket.writable && socket.write(bytes, "latin1"));

/** Gives `read` what the client sends, until it throws at what is not its protocol. */
export function readClient(tap: TappedConnection, read: (chunk: Buffer) => void): void {
  tap.socket.on("data", function onData(chunk: Buffer) {
    try {
      read(chunk);
    } catch (error) {
      tap.socket.off("data", onData);
      tap.garbled(error);
    }
  });
}
