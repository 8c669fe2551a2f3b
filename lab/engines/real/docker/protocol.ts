// The one connection between the lab and its agent in the container. It begins with the secret, and then has a JSON
// message on each line.

import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { type BirpcReturn, createBirpc } from "birpc";
import type { ServiceName } from "../../../model/service.js";
import type { RealServer, ServerOptions } from "../../../services/contract/server.js";
import type { TunnelApi } from "./tunnel.js";

export const AGENT_PORT = 7400;
export const AGENT_IS_READY = "locklab agent ready";
export const SECRET_VARIABLE = "LOCKLAB_AGENT_SECRET";

export type ServerPorts = Pick<RealServer, "peerPort" | "busPort">;

export interface AgentApi extends TunnelApi {
  /** Starts Toxiproxy, and gives the port of its API, and the servers' name and version. */
  open(service: ServiceName): Promise<{ port: number; server: string }>;
  wallClock(): number;
  startServer(id: number, options: Omit<ServerOptions, "onDeath">): Promise<ServerPorts>;
  restartServer(id: number, keepData: boolean): Promise<ServerPorts>;
  tellServer(id: number, order: "freeze" | "thaw" | "kill"): Promise<void>;
  jumpClock(id: number, byMs: number): Promise<void>;
  disposeServer(id: number): Promise<void>;
}

export interface LabApi extends TunnelApi {
  serverDied(id: number, message: string): void;
  toxiproxyDied(message: string): void;
}

export const CONTAINER_LOST = "The lab lost its container.";

const UNANSWERED = ["dial", "write", "end", "reset", "serverDied", "toxiproxyDied"];

/** Serves `own`, and gives the other side's calls. They arrive in order, and reject once the socket has closed. */
export function converse<Theirs extends object, Own extends object>(
  socket: Socket,
  own: Own,
): BirpcReturn<Theirs, Own> {
  const lines = createInterface({ input: socket.setNoDelay() }).on("error", () => {});
  const peer = createBirpc<Theirs, Own>(own, {
    post(line: string) {
      // All that one turn of the event loop has to say leaves in one packet.
      if (!socket.writableCorked) {
        socket.cork();
        setImmediate(() => socket.uncork());
      }
      socket.write(`${line}\n`);
    },
    on: (receive) => lines.on("line", receive),
    serialize: (message) => JSON.stringify(message.e instanceof Error ? { ...message, e: message.e.message } : message),
    deserialize(line: string) {
      const message = JSON.parse(line);
      return typeof message.e === "string" ? { ...message, e: new Error(message.e) } : message;
    },
    eventNames: UNANSWERED as (keyof Theirs)[],
  });
  socket.on("close", () => peer.$close(new Error(CONTAINER_LOST)));
  return peer;
}
