import { once } from "node:events";
import type { Socket } from "node:net";

const NO_LOGIN = Buffer.from([5, 0]);
/** The version, the command, a spare byte, the kind of address, an IPv4 address and a port. */
const REQUEST_BYTES = 10;

export const SOCKS_CONNECTED = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);

async function read(socket: Socket, length: number): Promise<Buffer> {
  for (;;) {
    const bytes: Buffer | null = socket.read(length);
    if (bytes) return bytes;
    await once(socket, "readable");
  }
}

/** Takes a SOCKS 5 client's greeting and its request for an IPv4 address, and gives the port that it asks for. */
export async function acceptSocks(socket: Socket): Promise<number> {
  await read(socket, (await read(socket, 2)).readUInt8(1));
  socket.write(NO_LOGIN);
  return (await read(socket, REQUEST_BYTES)).readUInt16BE(REQUEST_BYTES - 2);
}
