import { Unsupported } from "../refusal.js";
import { truncateToLong } from "./conversions.js";
import { type Library, type Stack, Type } from "./stack.js";

interface Field {
  letter: string;
  /** Zero for a string that gives its own. */
  size: number;
  isBigEndian: boolean;
  /** It starts at a multiple of this. */
  alignment: number;
}

/** As on a 64-bit server. Only `i`, `I` and `c` may be given another. */
const SIZES: Record<string, number> = {
  b: 1,
  B: 1,
  h: 2,
  H: 2,
  l: 8,
  L: 8,
  T: 8,
  i: 4,
  I: 4,
  f: 4,
  d: 8,
  x: 1,
  c: 1,
  s: 0,
};

function* fieldsOf(stack: Stack): Generator<Field> {
  let isBigEndian = false;
  let maxAlignment = 1;
  for (const [option] of stack.checkString(1).matchAll(/[iIc!]\d+|./gs)) {
    const letter = option.charAt(0);
    const given = option.length > 1 ? Number(option.slice(1)) : undefined;
    const size = given ?? SIZES[letter];
    if (letter === ">" || letter === "<") isBigEndian = letter === ">";
    else if (letter === "!") {
      maxAlignment = given ?? 8;
      if (!Number.isInteger(Math.log2(maxAlignment))) stack.fail(`alignment ${maxAlignment} is not a power of 2`);
    } else if (size !== undefined) {
      const alignment = letter === "c" || size === 0 ? 1 : Math.min(size, maxAlignment);
      if (/i/i.test(letter) && (size < 1 || size > 8)) throw new Unsupported(`struct's integers of ${size} bytes`);
      yield { letter, size, isBigEndian, alignment };
    } else if (letter !== " ") stack.failArgument(1, `invalid format option '${letter}'`);
  }
}

const paddingAt = (offset: number, { alignment }: Field) => (alignment - (offset & (alignment - 1))) & (alignment - 1);

function packNumber(value: number, { letter, size, isBigEndian }: Field): string {
  const bytes = Buffer.alloc(8);
  if (letter === "f") bytes.writeFloatLE(value);
  else if (letter === "d") bytes.writeDoubleLE(value);
  else bytes.writeBigInt64LE(truncateToLong(value >= 2 ** 63 && value < 2 ** 64 ? value - 2 ** 64 : value));
  const used = bytes.subarray(0, size);
  return (isBigEndian ? used.reverse() : used).toString("latin1");
}

function unpackNumber(text: string, { letter, size, isBigEndian }: Field): number {
  const given = Buffer.from(text, "latin1");
  const bytes = Buffer.concat([isBigEndian ? given.reverse() : given], 8);
  if (letter === "f") return bytes.readFloatLE();
  if (letter === "d") return bytes.readDoubleLE();
  const value = bytes.readBigUInt64LE();
  return Number(letter === letter.toLowerCase() ? BigInt.asIntN(size * 8, value) : value);
}

function pack(stack: Stack): number {
  let packed = "";
  let index = 2;
  // So that a missing argument reads as nil, as it does in Redis.
  stack.api.lua_pushnil(stack.L);
  for (const field of fieldsOf(stack)) {
    const { letter, size } = field;
    packed += "\0".repeat(paddingAt(packed.length, field));
    if (letter === "x") packed += "\0";
    else if (letter === "s") packed += `${stack.checkString(index++)}\0`;
    else if (letter === "c") {
      const text = stack.checkString(index++);
      if (text.length < size) stack.failArgument(index, "string too short");
      packed += text.slice(0, size || undefined);
    } else packed += packNumber(stack.api.luaL_checknumber(stack.L, index++), field);
  }
  return stack.pushString(packed);
}

function unpack(stack: Stack): number {
  stack.checkString(1);
  const data = stack.checkString(2);
  let at = stack.optionalInteger(3, 1) - 1;
  if (at === -1) stack.failArgument(3, "offset must be 1 or greater");
  const base = stack.top();
  const take = (size: number) => {
    if (at < 0 || size < 0 || at + size > data.length) stack.failArgument(2, "data string too short");
    at += size;
    return data.slice(at - size, at);
  };
  for (const field of fieldsOf(stack)) {
    const { letter, size } = field;
    stack.descend(0);
    at += paddingAt(at, field);
    const text = take(size);
    if (letter === "s") {
      const end = data.indexOf("\0", at);
      if (end < 0) stack.fail("unfinished string in data");
      stack.pushString(take(end + 1 - at).slice(0, -1));
    } else if (letter === "c" && size === 0) {
      if (stack.top() === base || stack.type(-1) !== Type.number) stack.fail("format 'c0' needs a previous size");
      const length = Math.trunc(stack.number(-1));
      stack.pop();
      stack.pushString(take(length));
    } else if (letter === "c") stack.pushString(text);
    else if (letter !== "x") stack.pushNumber(unpackNumber(text, field));
  }
  stack.pushNumber(at + 1);
  return stack.top() - base;
}

function measure(stack: Stack): number {
  let total = 0;
  for (const field of fieldsOf(stack)) {
    const { letter, size } = field;
    if (size === 0) stack.failArgument(1, `option '${letter === "s" ? "s" : "c0"}' has no fixed size`);
    total += paddingAt(total, field) + size;
  }
  return stack.pushNumber(total);
}

export function structLibrary(stack: Stack): Library {
  return { pack: () => pack(stack), unpack: () => unpack(stack), size: () => measure(stack) };
}
