import { FrameReader, lengthPrefixed } from "../wire/frame-reader.js";
import { decode, type EtcdMessage } from "./messages.js";

/** A byte that says whether it is compressed, and four of length. */
const PREFIX = 5;

export const frameReader = (maxMiB = Infinity): FrameReader<Buffer> =>
  new FrameReader(lengthPrefixed(PREFIX, maxMiB * 2 ** 20), (frame) => frame);

export function framed(message: Uint8Array): Buffer {
  const prefix = Buffer.alloc(PREFIX);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

/** etcd refuses a compressed message itself. */
export const messageIn = (type: string, frame: Buffer): EtcdMessage =>
  frame[0] === 0 ? decode(type, frame.subarray(PREFIX)) : {};
