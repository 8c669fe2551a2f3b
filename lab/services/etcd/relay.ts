import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  constants,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import type { Wire } from "../contract/dialect.js";
import {
  type Answer,
  type Call,
  CREDENTIALS,
  INJECTED,
  LARGEST_MESSAGE_MIB,
  LOGGED_IN,
  withMembersAt,
} from "./call.js";
import { framed, frameReader, messageIn } from "./frames.js";
import { encode } from "./messages.js";

const OK = { "grpc-status": "0" };

/** One stream of the client's, and its twin to the server. */
export class Relay {
  private twin: ClientHttp2Stream | undefined;
  /** A call with one answer has it only when its status has come. */
  private answer: Buffer | undefined;

  constructor(
    private readonly wire: Wire,
    private readonly call: Call,
    private readonly stream: ServerHttp2Stream,
    private readonly headers: IncomingHttpHeaders,
    private readonly dial: () => ClientHttp2Session,
    private readonly forget: () => void,
  ) {}

  private get isStreaming(): boolean {
    return this.call.method.flow === "dialogue" || this.call.method.flow === "feed";
  }

  listen(): void {
    const { call, stream, wire } = this;
    const reader = frameReader(LARGEST_MESSAGE_MIB);
    const refuse = (): void => {
      this.finish({ "grpc-status": String(INJECTED.code), "grpc-message": INJECTED.message });
      this.cancel();
    };
    stream.on("data", (chunk: Buffer) => {
      try {
        for (const frame of reader.feed(chunk))
          call.ask(messageIn(call.method.asks, frame), { send: () => this.send(frame), refuse });
      } catch (error) {
        wire.garbled(error);
      }
    });
    stream.on("end", () => this.isStreaming && call.inOrder(() => (this.twin ? this.twin.end() : this.finish(OK))));
    // A request that has left the client still lands, though the client has given up on it.
    stream.on("close", () => call.inOrder(() => this.cancel()));
  }

  private send(frame: Buffer): void {
    const { method } = this.call;
    if (method.name === "AUTHENTICATE") {
      this.answer = framed(encode(method.answers, LOGGED_IN));
      this.conclude(OK);
      return;
    }
    const server = this.dial();
    if (server.closed || server.destroyed) {
      this.call.end();
      this.wire.serverLeft();
      return;
    }
    this.twin ??= this.open(server);
    if (this.twin.writable) this.twin.write(frame);
    if (!this.isStreaming) this.twin.end();
  }

  private open(server: ClientHttp2Session): ClientHttp2Stream {
    const { call } = this;
    // With a deadline, a write could still take effect after its answer, where the lab would not see whose it was.
    const dropped = [...CREDENTIALS, ...(call.method.flow ? [] : ["grpc-timeout"])];
    const twin = server.request(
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
    twin.on("response", note).on("trailers", note);
    twin.on("error", () => {}).on("close", ended);
    twin.on("end", () => twin.close());
    return twin.on("data", (chunk: Buffer) => {
      for (const frame of reader.feed(chunk)) {
        if (this.isStreaming) call.hear(this.answerIn(frame), () => this.write(frame));
        else this.answer = frame;
      }
    });
  }

  private answerIn(frame: Buffer): Answer {
    return { message: messageIn(this.call.method.answers, frame) };
  }

  private conclude(status: IncomingHttpHeaders): void {
    const { call, answer } = this;
    const error = String(status["grpc-message"] ?? "the stream ended");
    call.hear(answer ? this.answerIn(answer) : { error }, () => {
      if (answer) this.write(answer);
      this.finish(status);
    });
    call.end();
  }

  private write(frame: Buffer): void {
    const { method } = this.call;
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
    this.call.end();
    this.twin?.close(constants.NGHTTP2_CANCEL);
    this.forget();
  }
}
