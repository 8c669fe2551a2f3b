import { FrameReader } from "../wire/frame-reader.js";

/** One message of PostgreSQL's protocol, as byte strings. Those that open a connection have no type. */
export interface PostgresMessage {
  type: string;
  body: string;
}

export const int32At = (bytes: string, at: number): number =>
  Buffer.from(bytes.slice(at, at + 4).padEnd(4, "\0"), "latin1").readInt32BE();

function int32(value: number): string {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes.toString("latin1");
}

export const encode = ({ type, body }: PostgresMessage): string => type + int32(body.length + 4) + body;

/** An ErrorResponse. */
export const errorMessage = (severity: string, code: string, text: string): PostgresMessage => ({
  type: "E",
  body: `S${severity}\0V${severity}\0C${code}\0M${text}\0\0`,
});

export function errorWords({ body }: PostgresMessage): string {
  const field = (letter: string): string | undefined =>
    body
      .split("\0")
      .find((text) => text.startsWith(letter))
      ?.slice(1);
  return `${field("S")} ${field("C")}: ${field("M")}`;
}

/** `check` is given each header before its body is waited for, and may throw. */
export function messageReader(isTyped = () => true, check?: (type: string, length: number) => void) {
  const typeIn = (bytes: Buffer): string => bytes.toString("latin1", 0, isTyped() ? 1 : 0);
  const sizeOf = (unread: Buffer): number => {
    const type = typeIn(unread);
    if (unread.length < type.length + 4) return type.length + 4;
    const length = unread.readInt32BE(type.length);
    check?.(type, length);
    return type.length + length;
  };
  return new FrameReader<PostgresMessage>(sizeOf, (frame) => {
    const type = typeIn(frame);
    return { type, body: frame.toString("latin1", type.length + 4) };
  });
}
