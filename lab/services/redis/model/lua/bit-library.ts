import type { Library, Stack } from "./stack.js";

/** Adding this leaves a number's integer part, rounded to even, in the last bits of a double. */
const ROUNDER = 2 ** 52 + 2 ** 51;

/** LuaBitOp: operations on signed 32-bit integers. */
export function bitLibrary(stack: Stack): Library {
  const bits = (index: number) => (stack.api.luaL_checknumber(stack.L, index) + ROUNDER - ROUNDER) | 0;
  const unary = (apply: (a: number) => number) => () => stack.pushNumber(apply(bits(1)));
  const shift = (apply: (a: number, by: number) => number) => () => stack.pushNumber(apply(bits(1), bits(2) & 31) | 0);
  const fold = (apply: (a: number, b: number) => number) => () => {
    let result = bits(1);
    for (let index = stack.top(); index > 1; index--) result = apply(result, bits(index));
    return stack.pushNumber(result);
  };
  return {
    tobit: unary((a) => a),
    bnot: unary((a) => ~a),
    bswap: unary((a) => (a >>> 24) | ((a >>> 8) & 0xff00) | ((a & 0xff00) << 8) | (a << 24)),
    band: fold((a, b) => a & b),
    bor: fold((a, b) => a | b),
    bxor: fold((a, b) => a ^ b),
    lshift: shift((a, by) => a << by),
    rshift: shift((a, by) => a >>> by),
    arshift: shift((a, by) => a >> by),
    rol: shift((a, by) => (a << by) | (a >>> (32 - by))),
    ror: shift((a, by) => (a >>> by) | (a << (32 - by))),
    tohex: () => {
      const digits = (bits(1) >>> 0).toString(16).padStart(8, "0");
      const width = stack.top() > 1 ? bits(2) : 8;
      const hex = digits.slice(8 - Math.min(Math.abs(width), 8));
      return stack.pushString(width < 0 ? hex.toUpperCase() : hex);
    },
  };
}
