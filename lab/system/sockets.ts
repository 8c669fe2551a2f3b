import type { Socket } from "node:net";

/** For a socket that relays: a half-close stays one, and nothing waits to fill a packet. */
export const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true };

/** Sends a TCP reset. */
export function reset(socket: Socket): void {
  // Node cannot reset a socket that is being shut down.
  if (socket.writableEnded || socket.destroyed) socket.destroy();
  else socket.resetAndDestroy();
}

export const LOOPBACK = "127.0.0.1";
