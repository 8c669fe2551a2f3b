import { type ClientHttp2Session, connect, performServerHandshake } from "node:http2";
import type { Duplex } from "node:stream";
import { LOOPBACK } from "../../system/processes.js";
import type { Wire } from "../contract/dialect.js";
import { Call } from "./call.js";
import { methodAt } from "./methods.js";
import { Relay } from "./relay.js";

/** Serves gRPC on a client's connection, and makes the same calls on one of its own to the server. */
export function serveGrpc(wire: Wire, connection: Duplex): () => void {
  const session = performServerHandshake(connection);
  const calls = new Set<Call>();
  let server: ClientHttp2Session | undefined;

  const endCalls = (): void => {
    for (const call of calls) call.end();
  };
  const serverLeft = (): void => {
    endCalls();
    wire.serverLeft();
  };
  const dial = (): ClientHttp2Session => {
    server ??= connect(`http://${LOOPBACK}:${wire.serverPort()}`).on("error", serverLeft).on("close", serverLeft);
    return server;
  };

  session.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (!headers["content-type"]?.startsWith("application/grpc"))
      return wire.garbled(new Error("it sent an HTTP/2 request that is not gRPC"));
    const call = new Call(wire, methodAt(headers[":path"] ?? ""));
    calls.add(call);
    new Relay(wire, call, stream, headers, dial, () => calls.delete(call)).listen();
  });
  session.on("error", (error: NodeJS.ErrnoException) => {
    // The other errors are a client's goodbye.
    if (error.code === "ERR_HTTP2_ERROR") wire.garbled(error);
  });
  session.on("close", () => wire.serverLeft());
  return () => {
    endCalls();
    server?.destroy();
    session.destroy();
  };
}
