import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { expect, test } from "vitest";
import { checkHistory } from "../../../lab/index.js";
import { checked, folderWith, recordsOf } from "./support.js";

const RECORDS = recordsOf("A:acquired#7 A:released B:acquired#8 C:acquired#9 B:released C:released");
const STAMP = "2025-02-01T08:00:00.123456789Z";
const JSON_LINES = RECORDS.map((record) => JSON.stringify(record));
const LOGFMT = RECORDS.map(
  (record) =>
    `level=info msg="a \\"b\\" event=x" ${Object.entries(record)
      .map((pair) => pair.join("="))
      .join(" ")}`,
);
const TRACE = ["Error: the lock was not acquired", "    at Lock.acquire (lock.js:3:1) {", "  errno: -111", "}"];
const WITH_TEXT = ["*** shop v2, released today ***", ...JSON_LINES.toSpliced(3, 0, ...TRACE)];

const halves = (line) => [line.slice(0, 45), line.slice(45)];
const docker = (log, stream = "stdout") => JSON.stringify({ log, stream, time: STAMP });
const cloudWatch = (lines) => ({
  events: lines.map((message) => ({ timestamp: 1738396800000, message })),
  nextForwardToken: "f/1",
});

const WRAPPERS: Record<string, (lines: string[]) => string[]> = {
  nothing: (lines) => lines,
  Compose: (lines) => lines.map((line) => `shop-web-1  | ${line}`),
  "Compose with colours and times": (lines) => lines.map((line) => `\x1b[36mweb_1  |\x1b[0m ${STAMP} ${line}`),
  kubectl: (lines) => lines.map((line) => `[pod/web-5d/app] ${STAMP} ${line}`),
  Docker: (lines) => lines.map((line) => docker(`${line}\n`)),
  "Docker's split lines": (lines) =>
    lines.flatMap((line) => [docker(halves(line)[0]), docker("\n", "stderr"), docker(`${halves(line)[1]}\n`)]),
  "CRI's split lines": (lines) =>
    lines.flatMap((line) => halves(line).map((half, index) => `${STAMP} stdout ${"PF"[index]} ${half}`)),
  CloudWatch: (lines) => [JSON.stringify(cloudWatch(lines), null, 4)],
  "CloudWatch on one line": (lines) => [JSON.stringify(cloudWatch(lines))],
  "CloudWatch with its rows last": (lines) => [JSON.stringify({ group: "shop", ...cloudWatch(lines) }, null, 1)],
  "Docker within CloudWatch": (lines) => [JSON.stringify(cloudWatch(lines.map((line) => docker(`${line}\n`))))],
};
const BODIES: [string, string[], number][] = [
  ["JSON", JSON_LINES, 0],
  ["logfmt", LOGFMT, 0],
  ["JSON among text", WITH_TEXT, 5],
  ["JSON after a level", JSON_LINES.map((line) => `[main] INFO ${line}`), 0],
  ["an array on one line", [JSON.stringify(RECORDS)], 0],
  ["an array with a row a line", ["[", ...JSON_LINES.join(",\n").split("\n"), "]"], 0],
  ["a pretty array", JSON.stringify(RECORDS, null, 2).split("\n"), 0],
  ["pretty objects", RECORDS.flatMap((record) => JSON.stringify(record, null, 2).split("\n")), 0],
];

test.for(Object.entries(WRAPPERS))("reads every form within %s, whatever the file's name", async ([, wrap]) => {
  for (const [name, lines, skipped] of BODIES) {
    const text = wrap(lines).join("\n");
    for (const files of [{ "log.csv": text }, { "log.txt": gzipSync(`${text}\n`) }])
      expect((await checked(files)).log, name).toMatchObject({ events: 6, overlaps: 1, skipped, damaged: 0 });
  }
});

test("names the line on which a row begins, and the lines that it skipped", async () => {
  const pretty = await checked({ log: JSON.stringify(RECORDS, null, 2) });
  expect(JSON.stringify(pretty.findings[0].story)).toContain("(log:22)");
  const { remarked } = await checked({ log: WITH_TEXT.join("\n") });
  expect(remarked).toMatch(/^log:1 was skipped.*Skipped in all: 5 lines/s);
});

test("reads an array on a line of many blocks", async () => {
  const records = recordsOf("A:acquired A:released ".repeat(4000).trim());
  expect(await checked({ log: JSON.stringify(records) })).toMatchObject({ log: { holds: 4000 }, remarks: [] });
});

test("takes the collector's time for a row that has none, and says so", async () => {
  const lines = RECORDS.map(({ time, ...rest }) => `${time} ${JSON.stringify(rest)}`);
  const { log, notes } = await checked({ log: lines.join("\n") });
  expect(log?.overlaps).toBe(1);
  expect(notes.join()).toMatch(/their line was collected/);
});

test("reads gzip that was cut short as far as it goes, and refuses gzip that is damaged", async () => {
  const packed = gzipSync(`${JSON_LINES.join("\n")}\n`);
  const { log, remarked } = await checked({ log: packed.subarray(0, -6) });
  expect([log?.overlaps, remarked]).toEqual([1, expect.stringContaining("cut short")]);
  await expect(checked({ log: Buffer.from(packed).fill(0, packed.length - 8) })).rejects.toThrow(/damaged gzip/);
});

test("reads standard input, and the library reads what the command does", async () => {
  const input = gzipSync(WRAPPERS.Compose(WITH_TEXT).join("\n"));
  const out = folderWith({ "log.gz": input });
  const { stdout } = await execa("node", ["dist/lab/cli/main.js", "check", "-", "--out", out], {
    input,
    reject: false,
  });
  expect(stdout).toMatch(/stdin:4.*Skipped in all: 5 lines.*1 overlap/s);
  await expect(checkHistory(join(out, "log.gz"), { out })).rejects.toThrow(/1 overlap/);
});

test.for<[string, RegExp]>([
  [TRACE.join("\n"), /line 1: no row .*is plain text/],
  [`banner\n${docker('{"time":1,"msg":"acquired"}\n')}`, /line 2: no row .*--event-field/],
  ["ts=1 client=A event=acquired\n", /line 1: no row .*--time-field/],
  ["time=1 client=A event=took\n", /line 1: no row .*"took".*--acquired/],
  ['{"time":1,"cli', /line 1: no row .*not one whole row/],
])("a file with no lock event is refused with the cause, case %#", async ([log, message]) => {
  await expect(checked({ log })).rejects.toThrow(message);
});
