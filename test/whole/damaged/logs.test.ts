import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import pc from "picocolors";
import { expect, test } from "vitest";
import { publish } from "../../../lab/commands/publish.js";
import { check } from "../../../lab/logs/check.js";
import { terminalReport } from "../../../reports/terminal/report.js";
import { scratchFolder } from "../../support/cli.js";
import { CSV_SYNTAX, damaged, EDN_SYNTAX, JSON_SYNTAX, readOrRefused, runs } from "./damage.js";

/** Three holds, of which the last two overlap. */
const STEPS = ["A+", "A-", "B+", "C+", "B-", "C-"];
const rowsWith = (timeOf: (step: number) => string | number) =>
  STEPS.map(([client = "", sign], step) => ({
    time: timeOf(step),
    client,
    event: sign === "+" ? "acquired" : "released",
    key: "stock",
    token: client.charCodeAt(0),
  }));
const LOGS = [rowsWith((step) => `2025-01-01T09:30:0${step}.250Z`), rowsWith((step) => 1_735_689_600_000 + step)];

const JEPSEN = STEPS.flatMap(([client = "", sign], step) =>
  [":invoke", step === 4 ? ":fail, :error [:lost]" : ":ok"].map(
    (type, half) =>
      `{:type ${type}, :f ${sign === "+" ? ":acquire" : ":release"}, :value [1 nil], :process ${client.charCodeAt(0)}, :time ${20 * step + half}}`,
  ),
).join("\n");

const HISTORIES = ["fenced.failover", "naive-del.wrong-release"].map((name) =>
  readFileSync(`test/fixtures/saved/format-1/${name}.history.json`, "utf8"),
);

const isEventWord = (word: unknown) => typeof word === "string" && /^(acquire|release)d?$/i.test(word.trim());
const linesOf = (text: string) => text.split(/[\r\n]/).filter((line) => line.trim() !== "");

/** `events` is the count by the plainest reading, where the format has one. */
const FORMATS = [
  {
    file: "log.jsonl",
    input: damaged(
      LOGS.map((rows) => rows.map((row) => JSON.stringify(row)).join("\n")),
      JSON_SYNTAX,
    ),
    numRuns: 120,
    events(text: string) {
      try {
        return linesOf(text).filter((line) =>
          Object.entries(JSON.parse(line)).some(([name, value]) => /^event$/i.test(name) && isEventWord(value)),
        ).length;
      } catch {
        return undefined;
      }
    },
  },
  {
    file: "log.csv",
    input: damaged(
      LOGS.map((rows) => ["time,client,event,key,token", ...rows.map((row) => Object.values(row))].join("\n")),
      CSV_SYNTAX,
    ),
    numRuns: 120,
    events(text: string) {
      if (text.includes('"')) return undefined;
      const rows = linesOf(text).map((line) => line.split(","));
      const names = rows.map((cells) => cells.map((cell) => cell.trim().toLowerCase()));
      const column = names.find((cells) => cells.includes("time"))?.indexOf("event") ?? 0;
      return rows.filter((cells) => isEventWord(cells[column])).length;
    },
  },
  { file: "log.edn", input: damaged([JEPSEN, `[${JEPSEN}]`], EDN_SYNTAX), numRuns: 120 },
  { file: "saved.history.json", input: damaged(HISTORIES, JSON_SYNTAX), numRuns: 120 },
];

test.each(FORMATS)(
  "a damaged $file is judged and reported, or refused by name",
  async ({ file, input, numRuns, events }) => {
    const out = scratchFolder();
    const path = join(out, file);
    const outcomes = new Set<string>();
    await fc.assert(
      fc.asyncProperty(input, async (bytes) => {
        writeFileSync(path, bytes, "latin1");
        const findings = await readOrRefused(check([path], {}), path);
        outcomes.add(findings?.results[0]?.verdict ?? "refused");
        if (!findings) return;
        const counted = events?.(readFileSync(path, "utf8"));
        const { events: used = 0, skipped = 0 } = findings.results[0]?.log ?? {};
        if (counted !== undefined) {
          expect(used).toBeLessThanOrEqual(counted);
          expect(used + skipped).toBeGreaterThanOrEqual(counted);
        }
        const told = terminalReport(await publish(findings, { out }), pc);
        if (!bytes.includes("NaN")) expect(told).not.toMatch(/NaN|undefined|\[object /);
      }),
      runs(numRuns),
    );
    expect(outcomes).toContain("refused");
    expect(outcomes.size).toBeGreaterThan(1);
  },
);
