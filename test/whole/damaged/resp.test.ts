import fc from "fast-check";
import { expect, test } from "vitest";
import { CommandReader, encodeCommand, ReplyReader } from "../../../lab/services/redis/resp.js";
import { byteDamage, runs } from "./damage.js";

const COMMANDS = `${encodeCommand(["SET", "k", "a\r\nb", "NX"])}PING "a\\x41" 'b'\r\n${encodeCommand(["GET", ""])}`;
const REPLIES =
  "+OK\r\n-ERR no\r\n:7\r\n$3\r\na\r\n\r\n$-1\r\n*2\r\n%1\r\n$1\r\nk\r\n#t\r\n~1\r\n_\r\n|1\r\n+a\r\n,1.5\r\n>1\r\n=5\r\ntxt:a\r\n";
const INSERTS = ["9".repeat(400), "536870912", "-", "__proto__", "*1\r\n".repeat(20_000), "|0\r\n".repeat(20_000)];

const insertion = fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(...INSERTS)).map(
  ([at, piece]) =>
    (text: string) =>
      text.slice(0, at % text.length) + piece + text.slice(at % text.length),
);
const damagedFrom = (text: string) =>
  fc
    .array(fc.oneof(byteDamage, insertion), { minLength: 1, maxLength: 3 })
    .map((damages) => damages.reduce((result, harm) => harm(result), text));
const cuts = fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 60, size: "max" });

/** All that was read, or undefined after a protocol error. */
function fed<Frame>(reader: { feed(bytes: string): Frame[] }, bytes: string, sizes: number[]): Frame[] | undefined {
  let at = 0;
  try {
    return [...sizes, bytes.length].flatMap((size) => {
      at += size;
      return reader.feed(bytes.slice(at - size, at));
    });
  } catch (error) {
    expect(String(error)).toMatch(/^Error: Damaged Redis protocol data: .{1,400}$/s);
    return undefined;
  }
}

test("damaged commands read the same in any chunks, and as they would be written again", () => {
  const property = fc.property(damagedFrom(COMMANDS), cuts, (bytes, sizes) => {
    const commands = fed(new CommandReader(), bytes, []);
    expect(fed(new CommandReader(), bytes, sizes)).toEqual(commands);
    if (commands) expect(new CommandReader().feed(commands.map(encodeCommand).join(""))).toEqual(commands);
  });
  fc.assert(property, runs(250));
});

test("damaged replies read the same in any chunks, and their frames are the bytes that came", () => {
  const property = fc.property(damagedFrom(REPLIES), cuts, (bytes, sizes) => {
    const frames = fed(new ReplyReader(), bytes, []);
    expect(fed(new ReplyReader(), bytes, sizes)).toEqual(frames);
    if (frames) expect(bytes.startsWith(frames.map((frame) => frame.bytes).join(""))).toBe(true);
  });
  fc.assert(property, runs(250));
});

const MEGABYTE = "0".repeat(2 ** 20);

test.each(
  [
    [CommandReader, "", MEGABYTE, "a line of at most 1 MB"],
    [ReplyReader, "+", MEGABYTE, "a line of at most 1 MB"],
    [CommandReader, "*", MEGABYTE, "a length"],
    [CommandReader, "*1\r\n$536870912\r\n", MEGABYTE, "a length of at most 64 MB"],
    [ReplyReader, "*999\r\n", `$${2 ** 26}\r\n${MEGABYTE.repeat(64)}\r\n`, "a frame of at most 128 MB"],
  ].map(([Reader, start, more, error]) => ({ Reader, start, more, error })),
)("a frame that never ends is refused: $error", ({ Reader, start, more, error }) => {
  const reader = new Reader();
  expect(() => [start, more, more, more].map((bytes) => reader.feed(bytes))).toThrow(`expected ${error},`);
});
