import { Duplex } from "node:stream";
import type { Dialect } from "../contract/dialect.js";
import { tlsRefusal } from "../wire/tls.js";
import { serveGrpc } from "./grpc.js";
import { serveJson } from "./json.js";

/** As etcd does, the tap tells HTTP/2 from HTTP/1 by a connection's first bytes. */
const HTTP2_OPENING = "PRI ";

export const etcdDialect: Dialect = (tap) => {
  const { socket } = tap;
  // Node's servers would take the socket over, and end it when they see fit. Both are the tap's to do.
  const connection = new Duplex({
    read() {},
    write(chunk, _encoding, done) {
      if (socket.writable) socket.write(chunk);
      done();
    },
  });
  let opening = Buffer.alloc(0);
  let leave: (() => void) | undefined;

  const read = (chunk: Buffer): void => {
    connection.push(chunk);
    if (leave) return;
    opening = Buffer.concat([opening, chunk]);
    const refusal = tlsRefusal(opening[0], "Give it an http:// address");
    if (refusal) {
      tap.garbled(refusal);
    } else if (opening.length >= HTTP2_OPENING.length) {
      leave = (opening.toString("latin1").startsWith(HTTP2_OPENING) ? serveGrpc : serveJson)(tap, connection);
    }
  };
  socket.on("data", read);
  connection.on("error", () => {});
  return () => {
    socket.off("data", read);
    leave?.();
    connection.destroy();
  };
};
