// Standard functions that differ in Redis, or that would differ because this Lua is a 32-bit build.
import { truncateToLong } from "./conversions.js";
import { GLOBALS, type Library, type Stack, Type } from "./stack.js";
import type { NativeFunction } from "./wasm.js";

/** Calling the C function directly, in the override's own frame, keeps its error messages as they are. */
function original(stack: Stack, ...path: string[]): NativeFunction {
  const top = stack.top();
  for (const [depth, name] of path.entries()) stack.pushField(depth === 0 ? GLOBALS : stack.top(), name);
  const slot = stack.api.lua_tocfunction(stack.L, -1);
  stack.api.lua_settop(stack.L, top);
  return stack.api.__indirect_function_table.get(slot);
}

export function overrides(stack: Stack): Library {
  const { api, L } = stack;
  const pcall = original(stack, "pcall");
  const tonumber = original(stack, "tonumber");
  const tostring = original(stack, "tostring");
  const format = original(stack, "string", "format");

  const frozen = new Set<number>();
  const unlessFrozen = (write: NativeFunction) => () => {
    if (!frozen.has(api.lua_topointer(L, 1))) return write(L);
    stack.pushString("Attempt to modify a readonly table");
    return api.lua_error(L);
  };

  return {
    markFrozen: () => {
      frozen.add(api.lua_topointer(L, 1));
      return 0;
    },
    rawset: unlessFrozen(original(stack, "rawset")),
    setmetatable: unlessFrozen(original(stack, "setmetatable")),
    insert: unlessFrozen(original(stack, "table", "insert")),
    // Redis hands the script an error table's message instead of the table.
    pcall: () => {
      const results = pcall(L);
      const failedWithTable = api.lua_toboolean(L, 1) === 0 && stack.type(2) === Type.table;
      const message = failedWithTable ? stack.stringField(2, "err") : undefined;
      if (message === undefined) return results;
      stack.pop();
      return 1 + stack.pushString(message);
    },
    // A real address would depend on the scripts of earlier trials.
    tostring: () => {
      const hasAddress = stack.type(1) >= Type.table;
      tostring(L);
      if (!hasAddress || stack.type(-1) !== Type.string) return 1;
      return stack.pushString(stack.string(-1).replace(/^(table|function): 0x[\da-f]+$/, "$1: 0x7f0000000000"));
    },
    tonumber: () => {
      const base = stack.top() > 1 ? stack.number(2) : 10;
      tonumber(L);
      const overflowed = base !== 10 && base !== 0 && stack.number(-1) === 2 ** 32 - 1;
      return overflowed ? stack.pushNumber(Number.parseInt(stack.string(1), base)) : 1;
    },
    format: () => {
      if (stack.type(1) === Type.string) widenIntegerFormats(stack);
      return format(L);
    },
  };
}

const DIRECTIVE = /%(?:%|([-+ #0]*)(\d{0,2})(?:\.(\d{0,2}))?(.))/gs;
const RADIXES: Record<string, number> = { d: 10, i: 10, u: 10, o: 8, x: 16, X: 16 };

/** `%d` would cut a timestamp to 32 bits. Such an argument is printed here, and its directive becomes `%s`. */
function widenIntegerFormats(stack: Stack): void {
  let index = 1;
  const widen = (directive: string, flags: string, width: string, precision: string | undefined, letter?: string) => {
    if (letter === undefined) return directive;
    const radix = RADIXES[letter];
    if (++index > stack.top() || radix === undefined) return directive;
    const value = stack.number(index);
    if (value >= 0 && value < 2 ** 31) return directive;
    const signed = letter === "d" || letter === "i";
    const whole = signed ? truncateToLong(value) : BigInt.asUintN(64, truncateToLong(value));
    let prefix = whole < 0n ? "-" : "";
    if (signed) prefix ||= flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
    else if (flags.includes("#")) prefix = radix === 16 ? "0x" : radix === 8 ? "0" : "";
    const leftAligned = flags.includes("-");
    const zeroFilled = flags.includes("0") && !leftAligned ? Number(width) - prefix.length : 0;
    const text = prefix + (whole < 0n ? -whole : whole).toString(radix).padStart(Number(precision ?? zeroFilled), "0");
    stack.pushString(letter === "X" ? text.toUpperCase() : text);
    stack.api.lua_replace(stack.L, index);
    return `%${leftAligned ? "-" : ""}${width}s`;
  };
  stack.pushString(stack.string(1).replace(DIRECTIVE, widen));
  stack.api.lua_replace(stack.L, 1);
}
