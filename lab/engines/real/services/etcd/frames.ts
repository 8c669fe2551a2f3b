import { LARGEST_MESSAGE } from "./call.js";
import { decode, type Message } from "./messages.js";

/** A byte that says whether it is compressed, and four of length. */
const PREFIX = 5;

/** Cuts the bytes of a gRPC stream into messages, each with its prefix. */
export class FrameReader {
  private held = Buffer.alloc(0);

  constructor(private readonly largest = LARGEST_MESSAGE) {}

  feed(chunk: Buffer): Buffer[] {
    this.held = Buffer.concat([this.held, chunk]);
    const frames: Buffer[] = [];
    while (this.held.length >= PREFIX) {
      const length = this.held.readUInt32BE(1);
      if (length > this.largest) throw new Error(`it sent a gRPC message of ${length} bytes`);
      if (this.held.length < PREFIX + length) break;
      frames.push(this.held.subarray(0, PREFIX + length));
      this.held = this.held.subarray(PREFIX + length);
    }
    return frames;
  }
}

export function framed(message: Uint8Array): Buffer {
  const prefix = Buffer.alloc(PREFIX);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

/** etcd refuses a compressed message itself. */
export const messageIn = (type: string, frame: Buffer): Message =>
  frame[0] === 0 ? decode(type, frame.subarray(PREFIX)) : {};
