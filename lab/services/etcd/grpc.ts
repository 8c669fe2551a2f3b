import { type ClientHttp2Session, connect, performServerHandshake } from "node:http2";
import type { Duplex } from "node:stream";
import { LOOPBACK } from "../../system/sockets.js";
import type { TappedConnection } from "../contract/dialect.js";
import { methodAt } from "./methods.js";
import { StreamRelay } from "./relay.js";
import { Rpc } from "./rpc.js";

/** Serves gRPC on a client's connection, and makes the same calls on one of its own to the server. */
export function serveGrpc(tap: TappedConnection, connection: Duplex): () => void {
  const session = performServerHandshake(connection);
  const rpcs = new Set<Rpc>();
  let server: ClientHttp2Session | undefined;

  const endRpcs = (): void => {
    for (const rpc of rpcs) rpc.end();
  };
  const serverLeft = (): void => {
    endRpcs();
    tap.serverLeft();
  };
  const dial = (): ClientHttp2Session => {
    server ??= connect(`http://${LOOPBACK}:${tap.serverPort()}`).on("error", serverLeft).on("close", serverLeft);
    return server;
  };

  session.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (!headers["content-type"]?.startsWith("application/grpc"))
      return tap.garbled(new Error("it sent an HTTP/2 request that is not gRPC"));
    const rpc = new Rpc(tap, methodAt(headers[":path"] ?? ""));
    rpcs.add(rpc);
    new StreamRelay(tap, rpc, stream, headers, dial, () => rpcs.delete(rpc)).listen();
  });
  session.on("error", (error: NodeJS.ErrnoException) => {
    // The other errors are a client's goodbye.
    if (error.code === "ERR_HTTP2_ERROR") tap.garbled(error);
  });
  session.on("close", () => tap.serverLeft());
  return () => {
    endRpcs();
    server?.destroy();
    session.destroy();
  };
}
