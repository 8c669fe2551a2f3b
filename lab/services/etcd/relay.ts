import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  constants,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import type { TappedConnection } from "../contract/dialect.js";
import { framed, frameReader, messageIn } from "./frames.js";
import { encode } from "./messages.js";
import {
  CREDENTIALS,
  INJECTED,
  LARGEST_MESSAGE_MIB,
  LOGGED_IN,
  type Rpc,
  type RpcResult,
  withMembersAt,
} from "./rpc.js";

const OK = { "grpc-status": "0" };

/** One stream of the client's, and the same stream to the server. */
export class StreamRelay {
  private upstream: ClientHttp2Stream | undefined;
  /** A call with one answer has it only when its status has come. */
  private answer: Buffer | undefined;

  constructor(
    private readonly tap: TappedConnection,
    private readonly rpc: Rpc,
    private readonly stream: ServerHttp2Stream,
    private readonly headers: IncomingHttpHeaders,
    private readonly dial: () => ClientHttp2Session,
    private readonly forget: () => void,
  ) {}

  private get isStreaming(): boolean {
    return this.rpc.method.flow === "dialogue" || this.rpc.method.flow === "feed";
  }

  listen(): void {
    const { rpc, stream, tap } = this;
    const reader = frameReader(LARGEST_MESSAGE_MIB);
    const refuse = (): void => {
      this.finish({ "grpc-status": String(INJECTED.code), "grpc-message": INJECTED.message });
      this.cancel();
    };
    stream.on("data", (chunk: Buffer) => {
      try {
        for (const frame of reader.feed(chunk))
          rpc.ask(messageIn(rpc.method.asks, frame), { send: () => this.send(frame), refuse });
      } catch (error) {
        tap.garbled(error);
      }
    });
    stream.on(
      "end",
      () => this.isStreaming && rpc.inOrder(() => (this.upstream ? this.upstream.end() : this.finish(OK))),
    );
    // A request that has left the client still lands, though the client has given up on it.
    stream.on("close", () => rpc.inOrder(() => this.cancel()));
  }

  private send(frame: Buffer): void {
    const { method } = this.rpc;
    if (method.name === "AUTHENTICATE") {
      this.answer = framed(encode(method.answers, LOGGED_IN));
      this.conclude(OK);
      return;
    }
    const server = this.dial();
    if (server.closed || server.destroyed) {
      this.rpc.end();
      this.tap.serverLeft();
      return;
    }
    this.upstream ??= this.open(server);
    if (this.upstream.writable) this.upstream.write(frame);
    if (!this.isStreaming) this.upstream.end();
  }

  private open(server: ClientHttp2Session): ClientHttp2Stream {
    const { rpc } = this;
    // With a deadline, a write could still take effect after its answer, where the lab would not see whose it was.
    const dropped = [...CREDENTIALS, ...(rpc.method.flow ? [] : ["grpc-timeout"])];
    const upstream = server.request(
      Object.fromEntries(Object.entries(this.headers).filter(([name]) => !dropped.includes(name))),
      { endStream: false },
    );
    const reader = frameReader();
    let status: IncomingHttpHeaders = {};
    const note = (headers: IncomingHttpHeaders): void => {
      status = Object.fromEntries(Object.entries(headers).filter(([name]) => /^grpc-(status|message)/.test(name)));
    };
    const ended = (): void => {
      if (status["grpc-status"] !== undefined) this.conclude(status);
      // A reset of the stream alone. A lost connection is passed on as one.
      else if (!server.destroyed) this.conclude({ "grpc-status": "13", "grpc-message": "etcd reset the stream" });
    };
    upstream.on("response", note).on("trailers", note);
    upstream.on("error", () => {}).on("close", ended);
    upstream.on("end", () => upstream.close());
    return upstream.on("data", (chunk: Buffer) => {
      for (const frame of reader.feed(chunk)) {
        if (this.isStreaming) rpc.hear(this.answerIn(frame), () => this.write(frame));
        else this.answer = frame;
      }
    });
  }

  private answerIn(frame: Buffer): RpcResult {
    return { message: messageIn(this.rpc.method.answers, frame) };
  }

  private conclude(status: IncomingHttpHeaders): void {
    const { rpc, answer } = this;
    const error = String(status["grpc-message"] ?? "the stream ended");
    rpc.hear(answer ? this.answerIn(answer) : { error }, () => {
      if (answer) this.write(answer);
      this.finish(status);
    });
    rpc.end();
  }

  private write(frame: Buffer): void {
    const { method } = this.rpc;
    if (!this.respond()) return;
    if (method.name !== "MEMBERS") return void this.stream.write(frame);
    const list = withMembersAt(this.headers[":authority"] ?? "", messageIn(method.answers, frame));
    this.stream.write(framed(encode(method.answers, list)));
  }

  private finish(trailers: IncomingHttpHeaders): void {
    const { stream } = this;
    if (!this.respond()) return;
    stream.once("wantTrailers", () => stream.sendTrailers(trailers)).end();
  }

  /** Says whether the client still listens. */
  private respond(): boolean {
    const { stream } = this;
    if (stream.destroyed || stream.closed || stream.writableEnded) return false;
    if (!stream.headersSent) stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    return true;
  }

  private cancel(): void {
    this.rpc.end();
    this.upstream?.close(constants.NGHTTP2_CANCEL);
    this.forget();
  }
}
