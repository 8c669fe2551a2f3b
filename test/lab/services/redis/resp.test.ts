import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  CommandReader,
  describeReply,
  encodeCommand,
  encodeReply,
  errorReply,
  isPush,
  NULL_ARRAY,
  OK,
  type Reply,
  ReplyReader,
} from "../../../../lab/services/redis/resp.js";

const bytes = fc.string({ unit: fc.constantFrom(..."\r\n$*-0a \0\xff") });
const cuts = fc.array(fc.integer({ min: 1, max: 9 }));

const { reply: replies } = fc.letrec<{ reply: Reply }>((tie) => {
  const items = fc.array(tie("reply"), { maxLength: 3 });
  return {
    reply: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<Reply>(null, OK, NULL_ARRAY, { kind: "long", value: -(2n ** 63n) }),
      fc.constantFrom<Reply>({ kind: "double", text: "-1.5" }, { kind: "big-number", text: "12" }),
      fc.maxSafeInteger(),
      bytes,
      bytes.map(errorReply),
      bytes.map((text): Reply => ({ kind: "verbatim", text })),
      fc.boolean().map((value): Reply => ({ kind: "boolean", value })),
      items,
      items.map((some): Reply => ({ kind: "map", items: [...some, ...some] })),
      items.map((some): Reply => ({ kind: "set", items: some })),
      items.map((some): Reply => ({ kind: "push", items: some })),
    ),
  };
});

function feedInPieces<T>(reader: { feed(bytes: string): T[] }, wire: string, sizes: number[]): T[] {
  let at = 0;
  return [...sizes, wire.length].flatMap((size) => {
    at += size;
    return reader.feed(wire.slice(at - size, at));
  });
}

describe("CommandReader", () => {
  it("reads the same commands however the bytes are cut", () => {
    const property = fc.property(fc.array(fc.array(bytes, { minLength: 1 })), cuts, (commands, sizes) => {
      expect(feedInPieces(new CommandReader(), commands.map(encodeCommand).join(""), sizes)).toEqual(commands);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("reads a repeated chunk as a command only where one can begin", () => {
    const reader = new CommandReader();
    const ping = encodeCommand(["PING"]);
    const chunks = [ping, ping, `*1\r\n$${ping.length}\r\n`, ping, "\r\n", ping];
    expect(chunks.flatMap((chunk) => reader.feed(chunk))).toEqual([["PING"], ["PING"], [ping], ["PING"]]);
  });

  it("reads inline commands, and skips empty ones", () => {
    const wire = `PING\r\n\r\n*0\r\n*-1\r\n  SET "a \\x41\\n" 'it\\'s' ""\n`;
    expect(feedInPieces(new CommandReader(), wire, [2, 3, 9])).toEqual([["PING"], ["SET", "a A\n", "it's", ""]]);
  });

  it.each(["*x\r\n", "*\r\n", "*1\r\n:1\r\n", "*1\r\n$-1\r\n", "*1\r\n$1\r\nabc", "*1\r\n$9999999999\r\n", 'GET "a\n'])(
    "refuses %j",
    (wire) => expect(() => new CommandReader().feed(wire)).toThrow(/^Damaged Redis protocol data: expected/),
  );
});

describe("ReplyReader", () => {
  it("gives whole frames that encode and read as the replies did, however the bytes are cut", () => {
    const property = fc.property(fc.array(replies), fc.constantFrom(2, 3), cuts, (sent, protocol, sizes) => {
      const wires = sent.map((reply) => encodeReply(reply, protocol));
      const frames = feedInPieces(new ReplyReader(), wires.join(""), sizes);
      expect(frames.map((frame) => frame.bytes)).toEqual(wires);
      expect(frames.map((frame) => encodeReply(frame.reply, protocol))).toEqual(wires);
      expect(frames.map((frame) => describeReply(frame.reply))).toEqual(sent.map(describeReply));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("keeps attributes with the reply that they annotate", () => {
    const wire = "|1\r\n+a\r\n+b\r\n:7\r\n";
    expect(new ReplyReader().feed(wire)).toEqual([{ reply: 7, bytes: wire }]);
  });

  it("tells a push from an array", () => {
    const frames = new ReplyReader().feed(">1\r\n:1\r\n*1\r\n:1\r\n_\r\n");
    expect(frames.map((frame) => isPush(frame.reply))).toEqual([true, false, false]);
  });

  it.each(["HTTP/1.1 400\r\n", ":x\r\n", "#y\r\n", "$1\r\nabc", "*-2\r\n"])("refuses %j", (wire) => {
    expect(() => new ReplyReader().feed(wire)).toThrow(/^Damaged Redis protocol data/);
  });
});

describe("describeReply", () => {
  it("is short", () => {
    const some = [OK, null, 1, [1, 5], "a\n", errorReply("NOSCRIPT gone")];
    expect(some.map(describeReply)).toEqual(["OK", "nil", "1", "[1, 5]", '"a\\n"', "(error) NOSCRIPT gone"]);
    expect(describeReply("x".repeat(1000))).toBe(`"${"x".repeat(78)}…`);
  });
});
