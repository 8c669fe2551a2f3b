import { formatSignificant } from "../numbers.js";
import { type Library, type Stack, Type } from "./stack.js";

export function cjsonLibrary(stack: Stack): Library {
  const expectOneArgument = () => {
    if (stack.top() !== 1) stack.failArgument(1, "expected 1 argument");
  };
  return {
    encode: () => {
      expectOneArgument();
      return stack.pushString(encode(stack, 1, 0));
    },
    decode: () => {
      expectOneArgument();
      const type = stack.type(1);
      if (type !== Type.string && type !== Type.number) stack.failArgument(1, `string expected, got ${NAMES[type]}`);
      new Decoder(stack, stack.string(1)).pushDocument();
      return 1;
    },
  };
}

const NAMES = ["nil", "boolean", "userdata", "number", "string", "table", "function"];

const quote = (bytes: string) => JSON.stringify(bytes).replaceAll("/", "\\/").replaceAll("\x7f", "\\u007f");

function encode(stack: Stack, index: number, depth: number): string {
  const type = stack.type(index);
  switch (type) {
    case Type.nil:
    case Type.lightUserdata:
      return "null";
    case Type.boolean:
      return String(stack.api.lua_toboolean(stack.L, index) !== 0);
    case Type.string:
      return quote(stack.string(index));
    case Type.number:
      if (!Number.isFinite(stack.number(index))) stack.fail("Cannot serialise number: must not be NaN or Inf");
      return formatSignificant(stack.number(index), 14);
    case Type.table:
      return encodeTable(stack, index, depth + 1);
    default:
      return stack.fail(`Cannot serialise ${NAMES[type]}: type not supported`);
  }
}

function encodeTable(stack: Stack, table: number, depth: number): string {
  stack.descend(depth);
  const parts: string[] = [];
  const length = arrayLength(stack, table);
  for (let position = 1; position <= length; position++) {
    stack.api.lua_rawgeti(stack.L, table, position);
    parts.push(encode(stack, stack.top(), depth));
    stack.pop();
  }
  if (length > 0) return `[${parts.join(",")}]`;
  stack.forEachPair(table, (key, value) => {
    const type = stack.type(key);
    if (type !== Type.string && type !== Type.number) {
      stack.fail(`Cannot serialise ${NAMES[type]}: table key must be a number or string`);
    }
    const name = encode(stack, key, depth);
    parts.push(`${type === Type.number ? `"${name}"` : name}:${encode(stack, value, depth)}`);
  });
  return `{${parts.join(",")}}`;
}

/** Zero for a table that is encoded as an object, as the empty one is. */
function arrayLength(stack: Stack, table: number): number {
  const positions: number[] = [];
  stack.forEachPair(table, (key) => positions.push(stack.type(key) === Type.number ? stack.number(key) : 0));
  if (!positions.every((position) => Number.isInteger(position) && position >= 1)) return 0;
  const length = positions.reduce((a, b) => Math.max(a, b), 0);
  if (length > 10 && length > positions.length * 2) stack.fail("Cannot serialise table: excessively sparse array");
  return length;
}

const TOKEN = /[ \t\r\n]*("(?:[^"\\]|\\.)*"|true|false|null|[+-]?\d+\.?\d*(?:[eE][+-]?\d+)?|.|$)/sy;
const TOKEN_NAMES = new Map([
  ["{", "T_OBJ_BEGIN"],
  ["}", "T_OBJ_END"],
  ["[", "T_ARR_BEGIN"],
  ["]", "T_ARR_END"],
  [":", "T_COLON"],
  [",", "T_COMMA"],
  ["true", "T_BOOLEAN"],
  ["false", "T_BOOLEAN"],
  ["null", "T_NULL"],
  ["", "T_END"],
]);

/** Builds Lua values straight from the text, since the order of insertion decides the order of `pairs`. */
class Decoder {
  private token = "";
  private end = 0;

  constructor(
    private readonly stack: Stack,
    private readonly text: string,
  ) {}

  pushDocument(): void {
    this.advance();
    this.pushValue(0);
    if (this.advance() !== "") this.expected("the end");
  }

  private advance(): string {
    TOKEN.lastIndex = this.end;
    this.token = TOKEN.exec(this.text)?.[1] ?? "";
    this.end = TOKEN.lastIndex;
    return this.token;
  }

  private get tokenName(): string {
    const { token } = this;
    if (token.startsWith('"')) return token.length > 1 ? "T_STRING" : "unexpected end of string";
    return TOKEN_NAMES.get(token) ?? (/\d/.test(token) ? "T_NUMBER" : "invalid token");
  }

  private expected(what: string, found = this.tokenName): never {
    const position = this.token === '"' ? this.text.length : this.end - this.token.length;
    return this.stack.fail(`Expected ${what} but found ${found} at character ${position + 1}`);
  }

  private pushValue(depth: number): void {
    const { stack, token, tokenName } = this;
    if (tokenName === "T_STRING") stack.pushString(this.unescaped());
    else if (tokenName === "T_NUMBER") stack.pushNumber(Number(token));
    else if (tokenName === "T_BOOLEAN") stack.pushBoolean(token === "true");
    else if (token === "null") stack.api.lua_pushlightuserdata(stack.L, 0);
    else if (token === "[" || token === "{") this.pushTable(token === "[", depth + 1);
    else this.expected("value");
  }

  private pushTable(isArray: boolean, depth: number): void {
    const { stack } = this;
    const closer = isArray ? "]" : "}";
    stack.descend(depth);
    stack.pushTable();
    if (this.advance() === closer) return;
    for (let position = 1; ; position++) {
      if (isArray) stack.pushNumber(position);
      else this.pushKey();
      this.pushValue(depth);
      stack.api.lua_rawset(stack.L, -3);
      if (this.advance() === closer) return;
      if (this.token !== ",") this.expected(`comma or ${isArray ? "array" : "object"} end`);
      this.advance();
    }
  }

  private pushKey(): void {
    if (this.tokenName !== "T_STRING") this.expected("object key string");
    this.stack.pushString(this.unescaped());
    if (this.advance() !== ":") this.expected("colon");
    this.advance();
  }

  private unescaped(): string {
    return this.token.slice(1, -1).replace(/(?:\\u[\da-fA-F]{4})+|\\./gs, (sequence) => {
      if (!/^\\(?:["\\/bfnrt]|u.)/.test(sequence)) this.expected("value", "invalid escape code");
      return Buffer.from(JSON.parse(`"${sequence}"`) as string, "utf8").toString("latin1");
    });
  }
}
