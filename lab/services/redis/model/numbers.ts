import { Refusal, Unsupported } from "./refusal.js";

export const LONG_MAX = 2n ** 63n - 1n;
export const LONG_MIN = -(2n ** 63n);

const NOT_AN_INTEGER = "ERR value is not an integer or out of range";
const NOT_A_FLOAT = "ERR value is not a valid float";
const INTEGER = /^(?:0|-?[1-9]\d{0,18})$/;
const DECIMAL = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

export function isLong(text: string): boolean {
  return INTEGER.test(text) && (text.length < 19 || (BigInt(text) <= LONG_MAX && BigInt(text) >= LONG_MIN));
}

/** Accepts what Redis accepts as a 64-bit integer, and rounds beyond 2^53. */
export function parseInteger(text: string, complaint = NOT_AN_INTEGER): number {
  if (!isLong(text)) throw new Refusal(complaint);
  return Number(text);
}

export function parseLong(text: string, complaint = NOT_AN_INTEGER): bigint {
  if (!isLong(text)) throw new Refusal(complaint);
  return BigInt(text);
}

export function parseCount(text: string, complaint = "ERR value is out of range, must be positive", least = 0): number {
  const count = parseInteger(text, complaint);
  if (count < least) throw new Refusal(complaint);
  return count;
}

export function parseTimeoutMs(text: string, now: number): number {
  return checkTimeout(parseInteger(text, "ERR timeout is not an integer or out of range"), now);
}

/** Answers in milliseconds. */
export function parseTimeoutSeconds(text: string, now: number): number {
  const seconds = parseDouble(text, "ERR timeout is not a float or out of range");
  // The rounding keeps the binary error of, say, 1.1 × 1000 from adding a millisecond.
  return checkTimeout(Math.ceil(Math.round(seconds * 1e9) / 1e6), now);
}

function checkTimeout(ms: number, now: number): number {
  if (ms < 0) throw new Refusal("ERR timeout is negative");
  if (ms + now >= 2 ** 63) throw new Refusal("ERR timeout is out of range");
  return ms;
}

export function addLongs(a: bigint, b: bigint): bigint {
  const sum = a + b;
  if (sum > LONG_MAX || sum < LONG_MIN) throw new Refusal("ERR increment or decrement would overflow");
  return sum;
}

export function parseDouble(text: string, complaint = NOT_A_FLOAT): number {
  if (DECIMAL.test(text) && Number.isFinite(Number(text))) return Number(text);
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^[+-]?0x[\da-f.]/i.test(text)) throw new Unsupported("hexadecimal floats");
  throw new Refusal(complaint);
}

const FRACTION_DIGITS = 17;

function parseFixedPoint(text: string, complaint: string): bigint {
  parseDouble(text, complaint);
  const [, sign, whole, fraction = ""] = /^([+-]?)(\d{0,15})(?:\.(\d{0,17}))?$/.exec(text) ?? [];
  if (whole === undefined) throw new Unsupported(`float increments with ${text}`);
  return BigInt(sign + whole + fraction.padEnd(FRACTION_DIGITS, "0"));
}

/** Redis adds in long double and prints 17 decimals. Exact decimal arithmetic is closer to that than a double is. */
export function addDecimals(stored: string, increment: string, storedComplaint = NOT_A_FLOAT): string {
  const sum = parseFixedPoint(increment, NOT_A_FLOAT) + parseFixedPoint(stored, storedComplaint);
  const digits = String(sum < 0n ? -sum : sum).padStart(FRACTION_DIGITS + 1, "0");
  const text = `${digits.slice(0, -FRACTION_DIGITS)}.${digits.slice(-FRACTION_DIGITS)}`;
  return (sum < 0n ? "-" : "") + dropTrailingZeros(text);
}

const dropTrailingZeros = (withPoint: string) => withPoint.replace(/\.?0*$/, "");

/** As Redis prints a score: the fewest digits that read back as the same number. */
export function formatDouble(value: number): string {
  if (Object.is(value, -0)) return "-0";
  if (Number.isSafeInteger(value)) return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Number.isInteger(value) && Math.abs(value) <= 2 ** 62) return String(BigInt(value));
  const scientific = value.toExponential();
  const [mantissa = "", power] = scientific.split("e");
  const digits = mantissa.replace(/\D/g, "");
  const zeros = Number(power) + 1 - digits.length;
  if (zeros >= 0) return zeros < 8 ? mantissa.replace(".", "") + "0".repeat(zeros) : scientific;
  return zeros > -7 || Math.abs(Number(power)) < 4 ? String(value) : scientific;
}

/** C's `%g`, for a finite number. */
export function formatSignificant(value: number, precision: number): string {
  if (Number.isInteger(value) && Math.abs(value) < 1e14) return formatDouble(value);
  const [digits, exponent] = significantDigits(Math.abs(value), precision);
  const sign = value < 0 ? "-" : "";
  if (exponent < -4 || exponent >= precision) {
    const power = `${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
    return `${sign}${dropTrailingZeros(`${digits[0]}.${digits.slice(1)}`)}e${power}`;
  }
  if (exponent < 0) return sign + dropTrailingZeros(`0.${"0".repeat(-exponent - 1)}${digits}`);
  return sign + dropTrailingZeros(`${digits.slice(0, exponent + 1)}.${digits.slice(exponent + 1)}`);
}

function significantDigits(value: number, precision: number): [digits: string, exponent: number] {
  // JavaScript rounds an exact tie up, and C to the even digit.
  const exact = value.toExponential(60);
  const tieBelowEven = /^[02468]50*e/.test(exact.slice(precision));
  const [mantissa = "", exponent] = (tieBelowEven ? exact : value.toExponential(precision - 1)).split("e");
  return [mantissa.replace(".", "").slice(0, precision), Number(exponent)];
}

/** The items from `start` to `stop` inclusive, where a negative index counts from the end. */
export function sliceByRank<T>(items: readonly T[], start: number, stop: number): T[] {
  const end = stop < 0 ? items.length + stop : stop;
  return end < 0 ? [] : items.slice(start, end + 1);
}
