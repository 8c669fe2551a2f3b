import { resolve } from "node:path";
import { UsageError } from "../model/errors.js";
import type { CommandResults, Result } from "../model/report.js";
import { logResult } from "./log-result.js";
import type { LogOptions } from "./options.js";
import { refuseIfFarTooLarge } from "./read/estimate.js";
import { formatOf } from "./read/format.js";
import { ParsedLog } from "./read/parsed-log.js";
import { READERS } from "./read/readers.js";
import { openText, type Text } from "./read/text.js";
import { firstShareOf, readInTwoThreads } from "./read/two-threads.js";

async function readInto(log: ParsedLog, text: Text, format: keyof typeof READERS): Promise<ParsedLog> {
  const share = firstShareOf(text.size);
  await log.addFile(text.path, async () => {
    if (share && format !== "edn") await readInTwoThreads(text, format, log, share);
    else await (await READERS[format]())(text, log);
  });
  if (text.packing.isCutShort)
    log.remarks.add("cut-gzip", () => `${text.path} is gzip that was cut short. What came before the cut is judged.`);
  return log;
}

/** Jepsen tells an attempt from a grant by `:type`, and not by the word. */
const forJepsen = (options: LogOptions): LogOptions => ({
  ...options,
  timeUnit: "ns",
  acquired: options.acquired ?? ["acquire", "acquired"],
  released: options.released ?? ["release", "released"],
});

/** Logs in JSON, logfmt and CSV make one log together. A history of Jepsen's or the lab's is a run of its own. */
export async function check(
  paths: readonly string[],
  options: LogOptions & { seed?: number | undefined },
): Promise<CommandResults> {
  if (paths.length === 0) throw new UsageError("There is nothing to check. Give the path of a log file.");
  const log = new ParsedLog(options);
  const results: Result[] = [];
  const distinct = [...new Map(paths.map((path) => [resolve(path), path])).values()];
  await refuseIfFarTooLarge(distinct, options);
  for (const path of distinct) {
    const text = await openText(path);
    try {
      const format = options.format ?? formatOf(text, options);
      if (format === "history")
        results.push(await (await import("./saved-history.js")).savedHistoryResult(text, options));
      else if (format === "edn")
        results.push(logResult(await readInto(new ParsedLog(forJepsen(options)), text, format)));
      else await readInto(log, text, format);
    } finally {
      text.close();
    }
  }
  if (log.events.files.length > 0) results.unshift(logResult(log));
  // Nothing here is random, but every report has a seed.
  return { command: "check", seed: options.seed ?? 0, results };
}
