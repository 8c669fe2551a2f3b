import dgram from "node:dgram";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import tls from "node:tls";
import type { Server } from "../model/lock.js";

interface Dial {
  host?: string | undefined;
  port?: number | string | undefined;
  path?: string | undefined;
}

/** Reads the arguments of `net.connect` in any of their forms. */
export function dialOf(args: readonly unknown[]): Dial {
  const [first, second] = args;
  if (Array.isArray(first)) return dialOf(first);
  if (typeof first === "object" && first !== null) return first;
  if (typeof first === "string" && !/^\d+$/.test(first)) return { path: first };
  return { port: Number(first), host: typeof second === "string" ? second : undefined };
}

/** Which of the lab's servers this dials, or -1. */
export function serverIndexOf({ host, port, path }: Dial, servers: readonly Server[]): number {
  if (path) return -1;
  const isLocal = !host || host === "localhost";
  return servers.findIndex((server) => server.port === Number(port) && (isLocal || server.host === host));
}

function refusalOf({ host, port, path }: Dial): string {
  return (
    `The lock dialled ${path || `${host || "localhost"}:${port}`}, which the lab did not give it, and was stopped ` +
    "before any byte left. Connect to `servers` or REDIS_URL, or map your own variable with --env NAME={url}."
  );
}

export interface Guard {
  /** The servers that the running code may dial. */
  servers(): readonly Server[];
  /** Told why a connection was stopped. The trial is over. */
  refused(message: string, dial?: Dial): void;
  /** Told of each socket that is let through. */
  allowed(socket: net.Socket): void;
}

/**
 * From now on this process can reach only the lab's servers. Every TCP client in Node, HTTP and fetch included, goes
 * through `Socket.connect`, and the check comes before the name is looked up.
 */
export function guardDials(guard: Guard): void {
  const refuse = (message: string, dial?: Dial): never => {
    guard.refused(message, dial);
    throw new Error(message);
  };
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...args: unknown[]) {
    const dial = dialOf(args);
    if (serverIndexOf(dial, guard.servers()) < 0) refuse(refusalOf(dial), dial);
    guard.allowed(this);
    return Reflect.apply(connect, this, args);
  };
  tls.connect = (...args: unknown[]) => {
    const dial = dialOf(args);
    if (serverIndexOf(dial, guard.servers()) < 0) refuse(refusalOf(dial));
    return refuse(
      "The lock asked for TLS, which the lab's servers do not speak. Leave out `tls` and `rediss://` in the adapter.",
    );
  };
  const refuseDatagram = (): never =>
    refuse(
      "The lock tried to send a UDP datagram, and was stopped before any byte left. Turn that off in the adapter.",
    );
  dgram.Socket.prototype.send = refuseDatagram;
  dgram.Socket.prototype.connect = refuseDatagram;
  syncBuiltinESMExports();
}
