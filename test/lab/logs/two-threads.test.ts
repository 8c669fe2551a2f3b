import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { logResult } from "../../../lab/logs/log-result.js";
import { ParsedLog } from "../../../lab/logs/read/parsed-log.js";
import { READERS } from "../../../lab/logs/read/readers.js";
import { BLOCK_BYTES, openText } from "../../../lab/logs/read/text.js";
import { readInTwoThreads } from "../../../lab/logs/read/two-threads.js";
import { folderWith } from "./support.js";

/** The first block ends before row 1,500 in every format here. */
const [EARLY, LATE, ROWS] = [100, 2900, 3000];
const START = Date.UTC(2025, 0, 1);
const plainRow = (row: number) => ({
  time: new Date(START + 1000 * row).toISOString().replace(".000", ""),
  client: `wörker-${(row >> 1) % (row < 2000 ? 3 : 7)}`,
  event: row % 2 ? "released" : "acquired",
  key: `stock:${(row >> 1) % (row < 2000 ? 2 : 5)}`,
  token: String(row >> 1),
  call: row >= ROWS - 2 ? "last" : "",
});
type Changes = Record<number, Partial<ReturnType<typeof plainRow>>>;
const rowsWith = (changes: Changes) =>
  Array.from({ length: ROWS }, (_, row) => ({ ...plainRow(row), ...changes[row] }));
const jsonl = (changes: Changes) =>
  rowsWith(changes)
    .map((row) => JSON.stringify(row))
    .join("\n");
const csv = (changes: Changes) =>
  ["A title", ...[Object.keys(plainRow(0)), ...rowsWith(changes).map(Object.values)].map(String)].join("\n");

/** Remarks on both sides, and an overlap, a trace, a finer time and a token past 2^53 in the second part only. */
const ODD: Changes = {
  [EARLY]: { event: "renewed" },
  [LATE - 20]: { event: "renewed" },
  [LATE - 18]: { event: "renewed" },
  [LATE - 16]: { event: "renewed" },
  [LATE]: { token: "9007199254740993", call: "a" },
  [LATE + 1]: { time: new Date(START + 1000 * (LATE + 30) + 1).toISOString(), call: "a" },
};

async function outcome(path: string, format: "jsonl" | "csv", threads: number, then = () => {}) {
  const log = new ParsedLog({ traceField: "call" });
  const text = await openText(path);
  let wasShared = false;
  then();
  try {
    await log.addFile(path, async () => {
      if (threads === 2) wasShared = await readInTwoThreads(text, format, log, 1);
      else await (await READERS[format]())(text, log);
    });
    return { wasShared, found: { files: log.events.files, ...logResult(log) } };
  } catch (error) {
    return { wasShared, found: String(error) };
  } finally {
    text.close();
  }
}

function zonedAboveCut(text: string): string {
  const bytes = Buffer.from(text);
  const cut = bytes.lastIndexOf("\n", BLOCK_BYTES - 1);
  return bytes.toString("utf8", 0, cut) + bytes.toString("utf8", cut).replaceAll('Z"', '"');
}

const SHARED = { wasShared: true, found: { log: { overlaps: 3 } } };
const alone = (found: object | RegExp) => ({
  wasShared: false,
  found: found instanceof RegExp ? expect.stringMatching(found) : found,
});
const WHOLE = { log: { events: ROWS } };
const QUOTED = { event: `"acquired${"\n ".repeat(40_000)}"` };

test.for<[string, "jsonl" | "csv", string | Buffer, object]>([
  ["JSON Lines", "jsonl", jsonl(ODD), SHARED],
  ["UTF-16 with CRLF", "csv", Buffer.from(`\uFEFF${csv(ODD).replaceAll("\n", "\r\n")}`, "utf16le"), SHARED],
  ["a cell of many lines below the cut", "csv", csv({ ...ODD, 2500: QUOTED }), SHARED],
  ["a cell of many lines across the cut", "csv", csv({ [EARLY]: QUOTED }), alone(WHOLE)],
  ["a fault on each side", "jsonl", jsonl({ [EARLY]: { time: "x" }, [LATE]: { time: "y" } }), alone(/line 101: "x"/)],
  [
    "attempts and damage below the cut",
    "jsonl",
    jsonl({ ...ODD, 2500: { event: "acquire" } }).replace(/("token":"1300").*/, "$1"),
    { wasShared: true, found: { log: { damaged: 1 } } },
  ],
  ["an array", "jsonl", JSON.stringify(rowsWith({}), null, 1), alone(WHOLE)],
  ["a fault below the cut", "csv", csv({ [LATE]: { time: "y" } }), alone(/line 2903: "y"/)],
  ["times that name a zone only above the cut", "jsonl", zonedAboveCut(jsonl({})), alone(/only one names its zone/)],
  ["times too far apart to shift", "csv", csv({ [LATE + 1]: { time: "2026-01-01T00:00:00Z" } }), alone(WHOLE)],
])("two threads find what one does, given %s", async ([, format, content, expected]) => {
  const path = join(folderWith({ log: content }), "log");
  const two = await outcome(path, format, 2);
  expect(two).toMatchObject(expected);
  expect(two.found).toEqual((await outcome(path, format, 1)).found);
});

test("a log that is replaced while it is read is not mixed with its successor", async () => {
  const folder = folderWith({ log: csv({}), next: csv({ 0: { client: "wörker-9" }, ...ODD }) });
  const path = join(folder, "log");
  const rotate = () => renameSync(join(folder, "next"), path);
  expect(await outcome(path, "csv", 2, rotate)).toMatchObject(alone({ log: { overlaps: 0 } }));
});
