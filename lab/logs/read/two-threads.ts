import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { packagePath } from "../../system/paths.js";
import { FIELDS, type LogOptions } from "../options.js";
import { Cut } from "./cut.js";
import type { ParsedLog, ParsedLogPart } from "./parsed-log.js";
import { READERS } from "./readers.js";
import { BLOCK_BYTES, MEGABYTE, type Text } from "./text.js";

/** Below this, a second thread costs about what it saves. */
const LEAST_BYTES = 24 * MEGABYTE;
/** What the main thread reads while the other starts. */
const HEAD_START_BYTES = 10 * MEGABYTE;

export interface TailOrder {
  path: string;
  format: "jsonl" | "csv";
  blocksBefore: number;
  options: LogOptions;
}

export interface Tail {
  head: string;
  linesBefore: number;
  part: ParsedLogPart;
}

/** How many blocks of a file of this size the main thread should read, if two are to share it. */
export const firstShareOf = (bytes: number): number | undefined =>
  bytes >= LEAST_BYTES && availableParallelism() > 1
    ? Math.ceil((bytes + HEAD_START_BYTES) / 2 / BLOCK_BYTES)
    : undefined;

/** A caller's options may hold more, such as a function, which cannot be sent to a thread. */
function forReading(options: LogOptions): LogOptions {
  const { acquired, released, timeUnit, zone, dateOrder } = options;
  const names = FIELDS.map((field) => [`${field}Field`, options[`${field}Field`]]);
  return { acquired, released, timeUnit, zone, dateOrder, ...Object.fromEntries(names) };
}

/**
 * Reads the first blocks while another thread reads the rest. Unless its rows are just what reading on would give,
 * this one does read on, so results and errors are those of one thread. Says whether the other's rows were used.
 */
export async function readInTwoThreads(
  text: Text,
  format: TailOrder["format"],
  log: ParsedLog,
  blocksBefore: number,
): Promise<boolean> {
  const workerData: TailOrder = { path: text.path, format, blocksBefore, options: forReading(log.options) };
  const thread = new Worker(packagePath("dist", "lab", "logs", "read", "tail-thread.js"), { workerData, execArgv: [] });
  const answer = once(thread, "message") as Promise<[Tail | undefined]>;
  // It is not waited for if the first part is at fault.
  answer.catch(() => {});
  try {
    const read = await READERS[format]();
    const cut = new Cut(text, format, blocksBefore);
    await read({ ...text, blocks: cut.before() }, log);
    if (cut.isGivenUp) return false;
    const [tail] = await answer;
    // A log may be rotated between its two openings.
    if (tail?.head === text.head && tail.linesBefore === cut.lines && log.append(tail.part)) return true;
    await read(cut.after(), log);
    return false;
  } finally {
    void thread.terminate();
  }
}
