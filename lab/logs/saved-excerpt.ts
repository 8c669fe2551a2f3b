import type { Result } from "../model/report.js";
import { savedExcerptSchema } from "../model/schemas/history.js";
import { parseJsonOrExplain } from "../model/schemas/parse.js";
import { logResult } from "./log-result.js";
import type { LogOptions } from "./options.js";
import { ParsedLog } from "./read/parsed-log.js";
import type { Text } from "./read/text.js";

const ONLY_A_PART = "This is an excerpt of a log: a few holds around one finding. Give the --skew that the log needs.";

/** `check` saves the holds around each finding of a log as a history. */
export const isExcerpt = ({ head }: Text): boolean => /"engine"\s*:\s*"log"/.test(head);

/** Judges those holds again as a log of their own, by the rules that they were saved with unless others are given. */
export async function excerptResult(json: string, path: string, options: LogOptions): Promise<Result> {
  const wayOut = "Check the log that it came from.";
  const { lock, plan, events } = parseJsonOrExplain(savedExcerptSchema, json, path, "excerpt of a log", wayOut);
  const { permits = lock.permits, reentrant = lock.reentrant, ttlMs = plan.ttlMs || undefined, skewMs } = options;
  const log = new ParsedLog({ permits, reentrant, ttlMs, skewMs, timeUnit: "ms" });
  log.notes.add(ONLY_A_PART);
  const keys = new Map(events.flatMap((event) => (event.type === "call" ? [[event.call, event.key]] : [])));
  const start = events[0]?.time ?? 0;
  await log.addFile(path, async () => {
    for (const [index, { type, time, client, call, token = "" }] of events.entries()) {
      if (type !== "enter" && type !== "exit") continue;
      const event = type === "enter" ? "acquired" : "released";
      const row = { time: (time - start).toFixed(6), event, client, key: keys.get(call) ?? "", token: String(token) };
      // Its first line has no event.
      log.add({ ...row, trace: `${call}` }, index + 2);
    }
  });
  return logResult(log);
}
