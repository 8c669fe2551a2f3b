import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BadLine, quoted, readGreeting, readLine } from "../../../../../../lab/engines/real/clients/exec/protocol.js";
import { plain } from "../../../../../../lab/model/plain.js";
import { replayCommand } from "../../../../../../lab/model/replay-command.js";

const asItIs = (text: string) => text;
const SEEDED = { seed: 42, numRuns: 2000 };

const call = fc.nat();
const line = fc.oneof(
  fc.record({ type: fc.constant("connected"), error: fc.string() }, { requiredKeys: ["type"] }),
  fc.record(
    { type: fc.constant("acquired"), call, token: fc.bigInt().map(String), signs: fc.boolean() },
    { requiredKeys: ["type", "call"] },
  ),
  fc.record({ type: fc.constant("lost"), call }),
  fc.record({ type: fc.constant("done"), call, error: fc.string() }, { requiredKeys: ["type", "call"] }),
  fc.record({ type: fc.constant("pong"), invalid: fc.array(call), clock: fc.nat() }, { requiredKeys: ["type"] }),
  fc.record({ type: fc.constant("closed") }),
);
const declaration = fc.record({ name: fc.string({ minLength: 1 }), renews: fc.boolean(), nodes: fc.constant(3) });
const noise = fc.oneof(
  fc.string({ unit: "binary", minLength: 1 }),
  fc.constantFrom("\u001b[2J", "\u202e", "\u009b", "redis://:hunter2@cache", "PGPASSWORD=hunter2", "x".repeat(5000)),
);

/** Damage that no line survives. */
const damaged = (whole: fc.Arbitrary<object>) =>
  fc.tuple(whole, fc.nat(), noise).chain(([value, at, text]) => {
    const json = JSON.stringify(value);
    const field = Object.keys(value)[at % Object.keys(value).length];
    return fc.constantFrom(
      json.slice(0, at % json.length),
      json.slice(1 + (at % (json.length - 1))),
      `INFO ${text} ${json}`,
      json + json,
      `[${json}]`,
      JSON.stringify(json),
      JSON.stringify({ ...value, [`x ${text}`]: 1 }),
      JSON.stringify({ ...value, [field]: { [text]: text } }),
      JSON.stringify({ ...value, type: `x ${text}` }),
    );
  });

function expectClearError(read, text: string) {
  let error: unknown;
  try {
    read(text, asItIs);
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(BadLine);
  expect(error.message).toMatch(/^which is not (JSON\. Keep|(a line of the protocol|a lock's declaration): \S)/);
  const told = `${quoted(text, asItIs)} ${error.message}`;
  expect(plain(told)).toBe(told);
  expect(told).not.toContain("hunter2");
  expect(told.length).toBeLessThan(4000);
}

describe("the reader", () => {
  it("takes every whole line as it is", () => {
    fc.assert(
      fc.property(line, (value) => void expect(readLine(JSON.stringify(value))).toEqual({ ...value })),
      SEEDED,
    );
  });

  it.each([
    ["line", readLine, line],
    ["declaration", readGreeting, declaration],
  ])("gives a clear error for every damaged %s", (_, read, whole) => {
    fc.assert(
      fc.property(damaged(whole), (text) => expectClearError(read, text)),
      SEEDED,
    );
  });

  it.each([
    ['{"type":"acquired"}', "call"],
    ['{"type":"acquired","call":-1}', "call"],
    ['{"type":"acquired","call":0,"token":1.5}', "token: expected a whole number"],
    ['{"type":"acquired","call":0,"token":"a1"}', "token: expected a whole number"],
    ['{"type":"acquired","call":0,"sign":true}', '"sign"'],
  ])("names the field that is wrong in %s", (text, field) => {
    expect(() => readLine(text, asItIs)).toThrow(field);
  });

  it("keeps every digit of a token beyond 2^53", () => {
    expect(readLine('{"type":"acquired", "token": 9007199254740993, "call":0}').token).toBe("9007199254740993");
  });
});

it("writes a replay command that a shell reads back, whatever the command holds", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a '\"\\$`!\n\t;#*-é\u001b\u202e7"), minLength: 1 });
  const commands = fc.sample(text, { seed: 42, numRuns: 300 });
  const lines = commands.map((command) => replayCommand("a b.json", command));
  expect(lines.map(plain)).toEqual(lines);
  const { stdout } = execaSync("bash", { input: `locklab() { printf '%s\\0' "$@"; }\n${lines.join("\n")}` });
  expect(stdout.split("\0").slice(0, -1)).toEqual(
    commands.flatMap((command) => ["replay", "a b.json", "--exec", command]),
  );
});
