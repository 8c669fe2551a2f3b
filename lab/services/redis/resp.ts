// The Redis wire protocol, versions 2 and 3. Every string here is a byte string: one character a byte.

/** A plain string is a bulk string, and a plain number an integer. */
export type Reply =
  | null
  | number
  | string
  | Reply[]
  | { readonly kind: "status" | "error" | "double" | "big-number" | "verbatim"; readonly text: string }
  /** A map's items alternate between key and value. */
  | { readonly kind: "map" | "set" | "push"; readonly items: Reply[] }
  /** A 64-bit integer that a number cannot hold exactly. */
  | { readonly kind: "long"; readonly value: bigint }
  | { readonly kind: "boolean"; readonly value: boolean }
  | { readonly kind: "null-array" };

export const OK: Reply = { kind: "status", text: "OK" };
export const NULL_ARRAY: Reply = { kind: "null-array" };

/** `text` starts with the error's code, as in `ERR syntax error`. */
export function errorReply(text: string): Reply {
  return { kind: "error", text: text.replace(/[\r\n]/g, " ") };
}

export function integerReply(value: bigint): Reply {
  const narrowed = Number(value);
  return Number.isSafeInteger(narrowed) ? narrowed : { kind: "long", value };
}

const kindOf = (reply: Reply) =>
  typeof reply === "object" && reply !== null && "kind" in reply ? reply.kind : undefined;

export const isPush = (reply: Reply): boolean => kindOf(reply) === "push";
export const isError = (reply: Reply): reply is { kind: "error"; text: string } => kindOf(reply) === "error";

/** A reply that is no array, map, set or push has none. */
export function itemsOf(reply: Reply): Reply[] {
  if (Array.isArray(reply)) return reply;
  return typeof reply === "object" && reply !== null && "items" in reply ? reply.items : [];
}

const bulk = (text: string) => `$${text.length}\r\n${text}\r\n`;

function aggregate(header: string, items: readonly Reply[], protocol: 2 | 3): string {
  let bytes = `${header}\r\n`;
  for (const item of items) bytes += encodeReply(item, protocol);
  return bytes;
}

export function encodeReply(reply: Reply, protocol: 2 | 3): string {
  if (typeof reply === "number") return `:${reply}\r\n`;
  if (typeof reply === "string") return bulk(reply);
  const resp2 = protocol === 2;
  if (reply === null) return resp2 ? "$-1\r\n" : "_\r\n";
  if (Array.isArray(reply)) return aggregate(`*${reply.length}`, reply, protocol);
  switch (reply.kind) {
    case "status":
      return `+${reply.text}\r\n`;
    case "error":
      return `-${reply.text}\r\n`;
    case "long":
      return `:${reply.value}\r\n`;
    case "null-array":
      return resp2 ? "*-1\r\n" : "_\r\n";
    case "double":
      return resp2 ? bulk(reply.text) : `,${reply.text}\r\n`;
    case "big-number":
      return resp2 ? bulk(reply.text) : `(${reply.text}\r\n`;
    case "verbatim":
      return resp2 ? bulk(reply.text) : `=${reply.text.length + 4}\r\ntxt:${reply.text}\r\n`;
    case "boolean":
      return resp2 ? `:${Number(reply.value)}\r\n` : `#${reply.value ? "t" : "f"}\r\n`;
    case "map":
      return aggregate(resp2 ? `*${reply.items.length}` : `%${reply.items.length / 2}`, reply.items, protocol);
    case "set":
      return aggregate(`${resp2 ? "*" : "~"}${reply.items.length}`, reply.items, protocol);
    case "push":
      return aggregate(`${resp2 ? "*" : ">"}${reply.items.length}`, reply.items, protocol);
  }
}

export function encodeCommand(args: readonly string[]): string {
  return aggregate(`*${args.length}`, args, 2);
}

const DESCRIPTION_WIDTH = 80;

/** One short line for a history. A reply reads the same whichever protocol carried it. */
export function describeReply(reply: Reply): string {
  const text = describe(reply);
  return text.length > DESCRIPTION_WIDTH ? `${text.slice(0, DESCRIPTION_WIDTH - 1)}…` : text;
}

function describe(reply: Reply): string {
  if (reply === null) return "nil";
  if (typeof reply === "number") return String(reply);
  if (typeof reply === "string") return JSON.stringify(reply.slice(0, DESCRIPTION_WIDTH));
  if (Array.isArray(reply)) {
    let text = "";
    for (const item of reply) {
      if (text.length > DESCRIPTION_WIDTH) break;
      text += text === "" ? describe(item) : `, ${describe(item)}`;
    }
    return `[${text}]`;
  }
  switch (reply.kind) {
    case "status":
      return reply.text;
    case "error":
      return `(error) ${reply.text}`;
    case "null-array":
      return "nil";
    case "long":
      return String(reply.value);
    case "boolean":
      return reply.value ? "1" : "0";
    case "double":
    case "big-number":
    case "verbatim":
      return describe(reply.text);
    case "map":
    case "set":
    case "push":
      return describe(reply.items);
  }
}

const [CR, LF, STAR, DOLLAR, MINUS, ZERO] = [13, 10, 42, 36, 45, 48];
const MAX_LENGTH = 64 * 2 ** 20;
const MAX_LINE_LENGTH = 2 ** 20;
const MAX_DEPTH = 1000;

/** Reads the pieces of a frame. Each reader answers undefined when its piece has not fully arrived. */
class Cursor {
  bytes = "";
  at = 0;
  /** How many more bytes the payload that was cut short needs. */
  private lacking = 0;

  /** The frames that these bytes complete. One that is cut short is read anew when more of it has come. */
  feed<Frame>(bytes: string, read: (cursor: Cursor) => Frame | undefined): Frame[] {
    this.bytes += bytes;
    this.lacking = Math.max(0, this.lacking - bytes.length);
    if (this.lacking > 0) return [];
    const frames: Frame[] = [];
    let start = 0;
    for (; start < this.bytes.length; start = this.at) {
      const frame = read(this);
      if (frame === undefined) break;
      frames.push(frame);
    }
    this.bytes = this.bytes.slice(start);
    this.at = 0;
    if (this.bytes.length > 2 * MAX_LENGTH) throw this.damaged("a frame of at most 128 MB");
    return frames;
  }

  /** Where the line ends, or -1. */
  endOfLine(ending: string): number {
    const end = this.bytes.indexOf(ending, this.at);
    const leastEnd = end < 0 ? this.bytes.length + 1 - ending.length : end;
    if (leastEnd - this.at > MAX_LINE_LENGTH) throw this.damaged("a line of at most 1 MB");
    return end;
  }

  /** The rest of the line, after its type byte. */
  line(): string | undefined {
    const end = this.endOfLine("\r\n");
    if (end < 0) return undefined;
    const text = this.bytes.slice(this.at + 1, end);
    this.at = end + 2;
    return text;
  }

  /** The length after a type byte, or -1 for RESP2's null. */
  length(): number | undefined {
    const { bytes } = this;
    const start = this.at + 1;
    if (start >= bytes.length) return undefined;
    if (bytes.charCodeAt(start) === MINUS) {
      if (!"-1\r\n".startsWith(bytes.slice(start, start + 4))) throw this.damaged("a length");
      return this.line() === undefined ? undefined : -1;
    }
    let value = 0;
    for (let index = start; index + 1 < bytes.length; index++) {
      const code = bytes.charCodeAt(index);
      if (code === CR && index > start && bytes.charCodeAt(index + 1) === LF) {
        this.at = index + 2;
        return value;
      }
      value = value * 10 + code - ZERO;
      if (code < ZERO || code > ZERO + 9 || index - start > 20) throw this.damaged("a length");
      if (value > MAX_LENGTH) throw this.damaged("a length of at most 64 MB");
    }
    return undefined;
  }

  payload(length: number): string | undefined {
    const { bytes, at } = this;
    const end = at + length;
    this.lacking = Math.max(0, end + 2 - bytes.length);
    if (this.lacking > 0) return undefined;
    if (bytes.charCodeAt(end) !== CR || bytes.charCodeAt(end + 1) !== LF) {
      throw this.damaged(`CRLF after ${length} bytes`);
    }
    this.at = end + 2;
    return bytes.slice(at, end);
  }

  damaged(expected: string): Error {
    const found = JSON.stringify(this.bytes.slice(this.at, this.at + 40));
    return new Error(`Damaged Redis protocol data: expected ${expected}, but found ${found}`);
  }
}

/** Splits what a client sends into commands, however the bytes are chunked. */
export class CommandReader {
  private readonly cursor = new Cursor();
  /** The last chunk that held only whole commands. A waiter sends the same one again and again. */
  private last: { bytes: string; commands: string[][] } | undefined;

  feed(bytes: string): string[][] {
    const beginsWhole = this.cursor.bytes === "";
    if (beginsWhole && bytes === this.last?.bytes) return this.last.commands.map((args) => args.slice());
    // Redis ignores an empty command, and sends no reply to it.
    const commands = this.cursor.feed(bytes, readCommand).filter((args) => args.length > 0);
    if (beginsWhole && this.cursor.bytes === "") this.last = { bytes, commands };
    return commands;
  }
}

const readCommand = (cursor: Cursor): string[] | undefined =>
  cursor.bytes.charCodeAt(cursor.at) === STAR ? readMultiBulk(cursor) : readInline(cursor);

function readMultiBulk(cursor: Cursor): string[] | undefined {
  const count = cursor.length();
  if (count === undefined) return undefined;
  const args: string[] = [];
  while (args.length < count) {
    if (cursor.at >= cursor.bytes.length) return undefined;
    if (cursor.bytes.charCodeAt(cursor.at) !== DOLLAR) throw cursor.damaged("'$'");
    const length = cursor.length();
    if (length === -1) throw cursor.damaged("an argument that is not null");
    const arg = length === undefined ? undefined : cursor.payload(length);
    if (arg === undefined) return undefined;
    args.push(arg);
  }
  return args;
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", a: "\x07" };
const INLINE_WORD = /([^ \t\r"']*)(?:"((?:\\.|[^\\"])*)"|'((?:\\'|[^'])*)')?(?:[ \t\r]+|$)/sy;

function readInline(cursor: Cursor): string[] | undefined {
  const end = cursor.endOfLine("\n");
  if (end < 0) return undefined;
  const line = cursor.bytes.slice(cursor.at, end).replace(/^[ \t\r]+/, "");
  const args: string[] = [];
  INLINE_WORD.lastIndex = 0;
  while (INLINE_WORD.lastIndex < line.length) {
    const word = INLINE_WORD.exec(line);
    if (word === null) throw cursor.damaged("balanced quotes");
    const [, bare = "", doubleQuoted = "", singleQuoted = ""] = word;
    const unescaped = doubleQuoted.replace(/\\(x[0-9a-fA-F]{2}|.)/gs, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
    args.push(bare + unescaped + singleQuoted.replaceAll("\\'", "'"));
  }
  cursor.at = end + 1;
  return args;
}

/** Splits what a server sends into whole frames, however the bytes are chunked. */
export class ReplyReader {
  private readonly cursor = new Cursor();

  feed(bytes: string): { reply: Reply; bytes: string }[] {
    return this.cursor.feed(bytes, (cursor) => {
      const start = cursor.at;
      const reply = readReply(cursor);
      return reply === undefined ? undefined : { reply, bytes: cursor.bytes.slice(start, cursor.at) };
    });
  }
}

function readReply(cursor: Cursor, depth = 0): Reply | undefined {
  if (depth > MAX_DEPTH) throw cursor.damaged(`a reply nested at most ${MAX_DEPTH} deep`);
  const type = cursor.bytes[cursor.at];
  if (type === undefined) return undefined;
  if ("+-:,(#_".includes(type)) {
    const text = cursor.line();
    return text === undefined ? undefined : lineReply(type, text);
  }
  if (!"$=!*%~>|".includes(type)) throw cursor.damaged("the start of a reply");
  const length = cursor.length();
  if (length === undefined) return undefined;
  if (length === -1) return type === "$" ? null : NULL_ARRAY;
  if ("$=!".includes(type)) {
    const text = cursor.payload(length);
    if (text === undefined || type === "$") return text;
    return type === "!" ? errorReply(text) : { kind: "verbatim", text: text.slice("txt:".length) };
  }
  const items: Reply[] = [];
  for (let left = type === "%" || type === "|" ? length * 2 : length; left > 0; left--) {
    const item = readReply(cursor, depth + 1);
    if (item === undefined) return undefined;
    items.push(item);
  }
  // Attributes only annotate the reply that follows them.
  if (type === "|") return readReply(cursor, depth + 1);
  return type === "*" ? items : { kind: type === "%" ? "map" : type === "~" ? "set" : "push", items };
}

function lineReply(type: string, text: string): Reply {
  if (type === "+") return { kind: "status", text };
  if (type === "-") return { kind: "error", text };
  if (type === ",") return { kind: "double", text };
  if (type === "(") return { kind: "big-number", text };
  if (type === ":" && /^[+-]?\d{1,20}$/.test(text)) return integerReply(BigInt(text));
  if (type === "#" && (text === "t" || text === "f")) return { kind: "boolean", value: text === "t" };
  if (type === "_" && text === "") return null;
  throw new Error(`Damaged Redis protocol data: ${JSON.stringify(type + text.slice(0, 40))} is not a reply`);
}
