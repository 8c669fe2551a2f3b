import { FrameReader, lengthPrefixed } from "../wire/frame-reader.js";

/** Reads the fields of one message in order. Jute is ZooKeeper's encoding: big-endian, with lengths before bytes. */
export class Fields {
  private offset = 0;

  constructor(private readonly message: Buffer) {}

  int(): number {
    return this.take(4).readInt32BE();
  }

  long(): bigint {
    return this.take(8).readBigUInt64BE();
  }

  /** A string or a buffer, as a byte string. A null one is empty. */
  bytes(): string {
    return this.take(Math.max(0, this.int())).toString("latin1");
  }

  strings(): string[] {
    const strings: string[] = [];
    for (let left = this.int(); left > 0; left--) strings.push(this.bytes());
    return strings;
  }

  skip(length: number): this {
    this.take(length);
    return this;
  }

  private take(length: number): Buffer {
    if (this.offset + length > this.message.length) throw new Error("a message ends in the middle of a field");
    this.offset += length;
    return this.message.subarray(this.offset - length, this.offset);
  }
}

/** An int, a long, a boolean or a byte string. */
export type JuteField = number | bigint | boolean | string;

function encodeField(field: JuteField): Buffer {
  if (typeof field === "boolean") return Buffer.of(Number(field));
  if (typeof field === "string") return framed(Buffer.from(field, "latin1"));
  const bytes = Buffer.alloc(typeof field === "number" ? 4 : 8);
  if (typeof field === "number") bytes.writeInt32BE(field);
  else bytes.writeBigUInt64BE(field);
  return bytes;
}

export const encode = (...fields: JuteField[]): Buffer => Buffer.concat(fields.map(encodeField));

export const framed = (message: Buffer): Buffer => Buffer.concat([encodeField(message.length), message]);

/** Cuts a stream into its messages, each of which follows its length. */
export const messageReader = (maxBytes = Infinity): FrameReader<Buffer> =>
  new FrameReader(lengthPrefixed(4, maxBytes), (frame) => frame.subarray(4));
