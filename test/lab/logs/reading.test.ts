import { expect, test } from "vitest";
import type { LogOptions } from "../../../lab/logs/options.js";
import { checked, type Files } from "./support.js";

const STEPS = ["A,acquired", "B,acquired", "A,released", "B,released"];
const timed = (times: string[]): string =>
  `time,client,event\n${times.map((time, index) => `"${time}",${STEPS[index]}\n`).join("")}`;
const around = (spell: (second: number) => string): Files => ({ "log.csv": timed([0, 1, 3, 9].map(spell)) });

const CLEAN = timed([0, 1, 3, 9].map((second) => `2024-03-15T13:00:0${second}Z`));
const RECORDS = [0, 1, 3, 9].map((second, index) => {
  const [client, event] = STEPS[index]?.split(",") ?? [];
  return { time: 1_700_000_000 + second, client, event };
});
const jsonLines = (records: object[]): string => records.map((record) => JSON.stringify(record)).join("\n");

test.for<[string, Files, LogOptions?]>([
  ["a BOM and CRLF", { "log.csv": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}` }],
  ["UTF-16 with tabs", { "log.txt": Buffer.from(`\ufeff${CLEAN.replaceAll(",", "\t")}`, "utf16le") }],
  ["a title, semicolons and empty rows", { "log.csv": `Locks, March\n\n${CLEAN.replaceAll(",", ";")};;\n\n` }],
  ["capitals", { "log.csv": CLEAN.toUpperCase() }],
  ["JSON Lines with no extension", { log: jsonLines(RECORDS) }],
  ["JSON Lines under another name", { "log.csv": jsonLines(RECORDS) }, { format: "jsonl" }],
  ["two files", { "a.jsonl": jsonLines(RECORDS.slice(2)), "b.jsonl": jsonLines(RECORDS.slice(0, 2)) }],
  [
    "nested fields and other words",
    {
      "log.jsonl": jsonLines(
        RECORDS.map(({ time, client, event }) => ({ Time: time, a: { b: client }, msg: `${event}!` })),
      ),
    },
    { clientField: "a.b", eventField: "msg", acquired: ["Acquired!"], released: ["released!"] },
  ],
  ["epoch seconds", around((second) => `170000000${second}.25`)],
  ["epoch ms", around((second) => `170000000${second}000`)],
  ["epoch µs", around((second) => `170000000${second}000000`)],
  ["epoch ns", around((second) => `170000000${second}000000000`)],
  ["a counter", around(String), { timeUnit: "s" }],
  ["offsets", around((second) => `2024-03-15T1${second}:00:0${second}.5+0${second}:00`)],
  ["no zone and a decimal comma", around((second) => `2024-03-15 13:00:0${second},250`)],
  ["a zone for some", around((s) => `2024-03-15T${s < 3 ? `13:00:0${s}Z` : `14:00:0${s}`}`), { zone: "Europe/Berlin" }],
  ["a US date", around((second) => `3/15/2024 1:00:0${second} PM`)],
  ["a settled order", around((second) => `01/02/2024 13:00:0${second}`), { dateOrder: "dmy" }],
  ["an HTTP date", around((second) => `Fri, 15 Mar 2024 13:00:0${second} GMT`)],
])("reads %s as the clean file", async ([, files, options]) => {
  expect(await checked(files, options)).toMatchObject({ findings: [{ check: "overlap", skewMs: 2000 }], remarks: [] });
});

test("keeps every ns of a number in JSON", async () => {
  const lines = RECORDS.map(
    ({ client, event }, ns) => `{"time":170000000000000000${ns},"client":"${client}","event":"${event}"}`,
  );
  expect((await checked({ "log.jsonl": lines.join("\n") })).log?.overlaps).toBe(1);
});

test("does not take the rounding of a coarser file for an overlap", async () => {
  const { verdict } = await checked({
    "a.csv": "time,client,event\n2024-03-15T13:00:04.100Z,A,acquired\n2024-03-15T13:00:05.700Z,A,released",
    "b.csv": "time,client,event\n2024-03-15T13:00:05Z,B,acquired\n2024-03-15T13:00:07Z,B,released",
  });
  expect(verdict).toBe("held");
});

test.for<[Files, RegExp, LogOptions?]>([
  [around((second) => `01/02/2024 13:00:0${second}`), /log.csv, line 2: .*--date-order/],
  [around((second) => `2024-03-15T13:00:0${second}${second < 3 ? "Z" : ""}`), /line 4: .*--zone/],
  [around(() => "2024-10-27 02:30:00"), /line 2: .*came twice/, { zone: "Europe/Berlin" }],
  [around(() => "2024-03-15 13:00:00 CST"), /line 2: .*no sure zone/],
  [around(() => "2024-03-15 13:00"), /line 2: .*down to the second/],
  [around(() => "2024-02-30T13:00:00Z"), /line 2: .*not a time/],
  [around(() => "1.7E+12"), /line 2: .*not a time/],
  [around((second) => (second < 3 ? "1700000000" : "5")), /line 4: .*--time-unit/],
  [{ "log.csv": "Title\ntime,host,event\n" }, /line 2: .*"client".*--client-field/],
  [{ "log.csv": 'time,client,event\n1,"A\nB",acquired\n2,,released' }, /line 4: .*"client"/],
  [{ "log.csv": 'time,client,event\n1,A,acquired\n2,"A,released\n3,B,acquired' }, /line 3: a quote/],
  [{ "log.csv": "time,client,event\n1,A,acquired,stock" }, /line 2: .*more cells/],
  [{ "log.csv": "time,client,event\n1,A,took" }, /line 2: .*"took".*--acquired/],
  [{ "log.csv": CLEAN }, /"lok".*--key-field/, { keyField: "lok" }],
  [{ "log.jsonl": "x".repeat(17 * 2 ** 20) }, /a line of over 16 MB/],
  [{ "log.zip": Buffer.from([0x50, 0x4b, 3, 4, 0]) }, /not text/],
  [{ "log.edn": "[{:type :ok, :f :acquire, :process 0}\n{:type :invoke, :f" }, /line 2: .*never closed/],
  [{ "a.history.json": '{"format":1,"engine":"sim"}' }, /not a valid history: plan/],
])("refuses bad input, case %#", async ([files, message, options]) => {
  await expect(checked(files, options)).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringMatching(message),
  });
});

test("remarks on keys that differ only in letter case, and reads a token that a spreadsheet respelt", async () => {
  const rows = ["1,A,acquired,stock,2.00E+01", "2,A,released,Stock,", "3,B,acquired,stock,19"];
  const { causes, remarked } = await checked({ "log.csv": `time,client,event,key,token\n${rows.join("\n")}` });
  expect(causes).toEqual(["stale-token"]);
  expect(remarked).toMatch(/"stock" and "Stock"/);
});
