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

/** Cuts a stream into messages, however it was chunked. */
export class MessageReader {
  private chunks: string[] = [];
  private size = 0;
  private awaited = 0;

  /** `check` is given each header before its body is waited for, and may throw. */
  constructor(
    private readonly isTyped: () => boolean = () => true,
    private readonly check: (type: string, length: number) => void = () => {},
  ) {}

  *feed(chunk: string): Generator<PostgresMessage> {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size < this.awaited) return;
    let rest = this.chunks.join("");
    for (;;) {
      const start = this.isTyped() ? 1 : 0;
      this.awaited = start + 4;
      if (rest.length < this.awaited) break;
      const [type, length] = [rest.slice(0, start), int32At(rest, start)];
      this.check(type, length);
      this.awaited = start + length;
      if (rest.length < this.awaited) break;
      yield { type, body: rest.slice(start + 4, this.awaited) };
      rest = rest.slice(this.awaited);
    }
    [this.chunks, this.size] = [[rest], rest.length];
  }
}
