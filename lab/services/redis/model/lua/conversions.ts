// Redis's conversions between replies and Lua values.
import { errorReply, integerReply, type Reply } from "../../resp.js";
import { formatDouble, parseDouble } from "../numbers.js";
import { Unsupported } from "../refusal.js";
import { type Stack, Type } from "./stack.js";

export function pushErrorTable(stack: Stack, text: string): 1 {
  return stack.pushRecord("err", () => stack.pushString(text));
}

export function pushReply(stack: Stack, reply: Reply, protocol: 2 | 3, depth = 0): void {
  if (typeof reply === "string") stack.pushString(reply);
  else if (typeof reply === "number") stack.pushNumber(reply);
  else if (reply === null) pushNull(stack, protocol);
  else if (Array.isArray(reply)) {
    stack.descend(depth);
    stack.pushArray(reply, (item) => pushReply(stack, item, protocol, depth + 1));
  } else pushTagged(stack, reply, protocol, depth);
}

function pushNull(stack: Stack, protocol: 2 | 3): void {
  if (protocol === 2) stack.pushBoolean(false);
  else stack.api.lua_pushnil(stack.L);
}

function pushTagged(stack: Stack, reply: Extract<Reply, { kind: string }>, protocol: 2 | 3, depth: number): void {
  const push = (item: Reply) => pushReply(stack, item, protocol, depth + 1);
  if (reply.kind === "status") stack.pushRecord("ok", () => push(reply.text));
  else if (reply.kind === "error") pushErrorTable(stack, reply.text);
  else if (reply.kind === "null-array") pushNull(stack, protocol);
  else if (reply.kind === "long" || reply.kind === "boolean") stack.pushNumber(Number(reply.value));
  else if (protocol === 2) push("items" in reply ? reply.items : reply.text);
  else if ("items" in reply) {
    const pairs = reply.kind === "map";
    stack.pushRecord(reply.kind, () => {
      stack.pushTable();
      reply.items.forEach((item, index) => {
        push(item);
        if (!pairs) stack.pushBoolean(true);
        if (!pairs || index % 2 === 1) stack.api.lua_rawset(stack.L, -3);
      });
    });
  } else if (reply.kind === "double") stack.pushRecord("double", () => stack.pushNumber(parseDouble(reply.text)));
  else if (reply.kind === "big-number") stack.pushRecord("big_number", () => push(reply.text));
  else {
    stack.pushRecord("verbatim_string", () => {
      stack.pushRecord("string", () => push(reply.text));
      stack.setField("format", () => push("txt"));
    });
  }
}

/** C's cast to a 64-bit integer. Out of range, x86 and ARM give different answers. */
export function truncateToLong(value: number): bigint {
  if (!(value >= -(2 ** 63) && value < 2 ** 63)) throw new Unsupported("Lua integers beyond 64 bits");
  return BigInt(Math.trunc(value));
}

/** Converts the value at an absolute index. */
export function readReply(stack: Stack, index: number, protocol: 2 | 3, depth = 0): Reply {
  switch (stack.type(index)) {
    case Type.string:
      return stack.string(index);
    case Type.number: {
      const whole = Math.trunc(stack.number(index)) + 0;
      return Number.isSafeInteger(whole) ? whole : integerReply(truncateToLong(whole));
    }
    case Type.boolean: {
      const value = stack.api.lua_toboolean(stack.L, index) !== 0;
      if (protocol === 3) return { kind: "boolean", value };
      return value ? 1 : null;
    }
    case Type.table: {
      stack.descend(depth);
      const top = stack.top();
      const reply = readTable(stack, index, (item) => readReply(stack, item, protocol, depth + 1));
      stack.api.lua_settop(stack.L, top);
      return reply;
    }
    default:
      return null;
  }
}

/** Redis reads these fields as C strings, and keeps them on one line. */
const oneLine = (text: string) => text.replace(/\0.*/s, "").replace(/[\r\n]/g, " ");

export const scriptError = (text: string) => errorReply(oneLine(text.replace(/[\r\n]+$/, "")));

function readTable(stack: Stack, table: number, read: (index: number) => Reply): Reply {
  const field = stack.top() + 1;
  const has = (name: string, type: number) => {
    stack.api.lua_settop(stack.L, field - 1);
    return stack.pushField(table, name) === type;
  };
  if (has("err", Type.string)) return scriptError(stack.string(field));
  if (has("ok", Type.string)) return { kind: "status", text: oneLine(stack.string(field)) };
  if (has("double", Type.number)) return { kind: "double", text: formatDouble(stack.number(field)) };
  if (has("big_number", Type.string)) return { kind: "big-number", text: oneLine(stack.string(field)) };
  if (has("verbatim_string", Type.table) && stack.stringField(field, "format") !== undefined) {
    const text = stack.stringField(field, "string");
    if (text !== undefined) return { kind: "verbatim", text };
  }
  const items: Reply[] = [];
  if (has("map", Type.table)) {
    stack.forEachPair(field, (key, value) => items.push(read(key), read(value)));
    return { kind: "map", items };
  }
  if (has("set", Type.table)) {
    stack.forEachPair(field, (key) => items.push(read(key)));
    return { kind: "set", items };
  }
  for (;;) {
    stack.pop();
    stack.api.lua_rawgeti(stack.L, table, items.length + 1);
    if (stack.type(field) === Type.nil) return items;
    items.push(read(field));
  }
}
