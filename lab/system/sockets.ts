import { once } from "node:events";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";

/** For a socket that relays: a half-close stays one, and nothing waits to fill a packet. */
export const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true };

/** On loopback. An error only closes it. */
export const dial = (port: number, options: { allowHalfOpen?: boolean } = {}): Socket =>
  connect({ host: LOOPBACK, port, noDelay: true, ...options }).on("error", () => {});

/** On loopback. Gives the port, which by default is any free one. */
export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, LOOPBACK), "listening");
  return (server.address() as AddressInfo).port;
}

/** Sends a TCP reset. */
export function reset(socket: Socket): void {
  // Node cannot reset a socket that is being shut down.
  if (socket.writableEnded || socket.destroyed) socket.destroy();
  else socket.resetAndDestroy();
}

export const LOOPBACK = "127.0.0.1";
