import { type Library, type Stack, Type } from "./stack.js";

/** A table deeper than this is packed as nil. */
const MAX_NESTING = 16;

export function cmsgpackLibrary(stack: Stack): Library {
  /** With a limit, the first result is the offset of what is left, or -1. */
  const unpack = (limit?: number, offset = 0) => {
    const bytes = Buffer.from(stack.checkString(1), "latin1");
    const isWhole = !limit && offset === 0;
    if (offset < 0 || (limit ?? 0) < 0) {
      stack.fail(`Invalid request to unpack with offset of ${offset} and limit of ${bytes.length}.`);
    }
    if (offset > bytes.length) stack.fail(`Start offset ${offset} greater than input length ${bytes.length}.`);
    const unpacker = new Unpacker(stack, bytes, offset);
    stack.pushNumber(0);
    const first = stack.top();
    let count = 0;
    for (; unpacker.at < bytes.length && (isWhole || count < (limit ?? 0)); count++) unpacker.pushValue(0);
    if (isWhole) return count;
    stack.pushNumber(unpacker.at < bytes.length ? unpacker.at : -1);
    stack.api.lua_replace(stack.L, first);
    return count + 1;
  };
  return {
    pack: () => {
      const count = stack.top();
      if (count === 0) stack.failArgument(0, "MessagePack pack needs input.");
      return stack.pushString(Array.from({ length: count }, (_, index) => pack(stack, index + 1, 0)).join(""));
    },
    unpack: () => unpack(),
    unpack_one: () => unpack(1, stack.optionalInteger(2, 0)),
    unpack_limit: () => unpack(stack.api.luaL_checknumber(stack.L, 2) | 0, stack.optionalInteger(3, 0)),
  };
}

function tagged(tag: number, size: number, write: (bytes: Buffer) => void): string {
  const bytes = Buffer.alloc(size);
  write(bytes);
  return String.fromCharCode(tag) + bytes.toString("latin1");
}

function packNumber(value: number): string {
  if (!Number.isInteger(value) || value >= 2 ** 63 || value < -(2 ** 63)) {
    if (Math.fround(value) === value) return tagged(0xca, 4, (bytes) => bytes.writeFloatBE(value));
    return tagged(0xcb, 8, (bytes) => bytes.writeDoubleBE(value));
  }
  if (value >= -32 && value < 128) return String.fromCharCode(value & 0xff);
  const step = [8, 16, 32, 64].findIndex((bits) => (value < 0 ? -value <= 2 ** (bits - 1) : value < 2 ** bits));
  const whole = tagged((value < 0 ? 0xd0 : 0xcc) + step, 8, (bytes) => bytes.writeBigInt64BE(BigInt(value)));
  return whole.charAt(0) + whole.slice(-(2 ** step));
}

/** A length that is too long for the tag itself: in 16 bits after `tag`, or in 32 after the next tag. */
function longHeader(tag: number, length: number): string {
  if (length < 2 ** 16) return tagged(tag, 2, (bytes) => bytes.writeUInt16BE(length));
  return tagged(tag + 1, 4, (bytes) => bytes.writeUInt32BE(length));
}

function pack(stack: Stack, index: number, depth: number): string {
  const type = stack.type(index);
  if (type === Type.number) return packNumber(stack.number(index));
  if (type === Type.boolean) return stack.api.lua_toboolean(stack.L, index) ? "\xc3" : "\xc2";
  if (type === Type.table && depth < MAX_NESTING) return packTable(stack, index, depth + 1);
  if (type !== Type.string) return "\xc0";
  const text = stack.string(index);
  const { length } = text;
  if (length < 32) return String.fromCharCode(0xa0 | length) + text;
  return (length < 256 ? String.fromCharCode(0xd9, length) : longHeader(0xda, length)) + text;
}

function packTable(stack: Stack, table: number, depth: number): string {
  stack.descend(depth);
  const pairs: { position: number; key: string; value: string }[] = [];
  stack.forEachPair(table, (key, value) => {
    const position = stack.type(key) === Type.number ? stack.number(key) : 0;
    pairs.push({ position, key: pack(stack, key, depth), value: pack(stack, value, depth) });
  });
  const { length } = pairs;
  const isArray = pairs.every(({ position }) => Number.isInteger(position) && position >= 1 && position <= length);
  if (isArray) pairs.sort((a, b) => a.position - b.position);
  const header =
    length < 16 ? String.fromCharCode((isArray ? 0x90 : 0x80) | length) : longHeader(isArray ? 0xdc : 0xde, length);
  return header + pairs.map(({ key, value }) => (isArray ? value : key + value)).join("");
}

/** Redis knows neither the binary nor the extension types. */
class Unpacker {
  constructor(
    private readonly stack: Stack,
    private readonly bytes: Buffer,
    public at: number,
  ) {}

  pushValue(depth: number): void {
    const { stack } = this;
    stack.descend(depth);
    const tag = this.unsigned(1);
    if (tag < 0x80 || tag >= 0xe0) stack.pushNumber((tag << 24) >> 24);
    else if (tag < 0xa0) this.pushTable(tag >= 0x90, tag & 0x0f, depth);
    else if (tag < 0xc0) this.pushString(tag & 0x1f);
    else if (tag === 0xc0) stack.api.lua_pushnil(stack.L);
    else if (tag === 0xc2 || tag === 0xc3) stack.pushBoolean(tag === 0xc3);
    else if (tag === 0xca) stack.pushNumber(this.take(4).readFloatBE());
    else if (tag === 0xcb) stack.pushNumber(this.take(8).readDoubleBE());
    else if (tag >= 0xcc && tag <= 0xcf) stack.pushNumber(this.unsigned(2 ** (tag - 0xcc)));
    else if (tag >= 0xd0 && tag <= 0xd3) stack.pushNumber(this.signed(2 ** (tag - 0xd0)));
    else if (tag >= 0xd9 && tag <= 0xdb) this.pushString(this.unsigned(2 ** (tag - 0xd9)));
    else if (tag >= 0xdc) this.pushTable(tag < 0xde, this.unsigned(tag % 2 === 0 ? 2 : 4), depth);
    else stack.fail("Bad data format in input.");
  }

  private take(size: number): Buffer {
    if (this.at + size > this.bytes.length) this.stack.fail("Missing bytes in input.");
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }

  /** Redis reads an unsigned integer of 64 bits as a signed one. */
  private unsigned(size: number): number {
    return size === 8 ? this.signed(size) : this.take(size).readUIntBE(0, size);
  }

  private signed(size: number): number {
    return size === 8 ? Number(this.take(size).readBigInt64BE()) : this.take(size).readIntBE(0, size);
  }

  private pushString(length: number): void {
    this.stack.pushString(this.take(length).toString("latin1"));
  }

  private pushTable(isArray: boolean, length: number, depth: number): void {
    const { stack } = this;
    stack.pushTable();
    for (let position = 1; position <= length; position++) {
      if (isArray) stack.pushNumber(position);
      else this.pushValue(depth + 1);
      this.pushValue(depth + 1);
      stack.api.lua_rawset(stack.L, -3);
    }
  }
}
