import { open } from "node:fs/promises";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { UsageError } from "../../model/errors.js";
import { sum } from "../../model/numbers.js";
import { MAX_EVENTS } from "../events.js";
import type { LogOptions } from "../options.js";
import { formatOf } from "./format.js";
import { ParsedLog } from "./parsed-log.js";
import { READERS } from "./readers.js";
import { openText, sizeOf, withNewlines } from "./text.js";

/** As in `1,A,+` and its newline. */
const SHORTEST_ROW_BYTES = 6;
const SAMPLES = 64;
const SAMPLE_BYTES = 16 * 1024;
/** An estimate refuses a log only well past the limit. Nearer to it, the count decides. */
const MARGIN = 1.25;

/** Rows can be of any length, and need not be events. So the events in samples from all over a file stand for the rest. */
async function eventsIn(path: string, size: number, samples: number, options: LogOptions): Promise<number> {
  const text = await openText(path);
  text.close();
  const format = options.format ?? formatOf(text, options);
  if (text.size === 0 || (format !== "jsonl" && format !== "csv")) return 0;
  const read = await READERS[format]();
  async function eventsWith(sampled: string): Promise<number> {
    const log = new ParsedLog(options);
    async function* blocks(): AsyncGenerator<string> {
      yield text.head + sampled;
    }
    await read({ ...text, blocks: blocks() }, log);
    return log.events.size;
  }
  const events = (await eventsWith(await linesAcross(path, size, samples))) - (await eventsWith(""));
  return (events * size) / (samples * SAMPLE_BYTES);
}

async function linesAcross(path: string, size: number, samples: number): Promise<string> {
  const file = await open(path);
  try {
    const bytesAt = async (position: number): Promise<Uint8Array> => {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(SAMPLE_BYTES), position });
      return buffer.subarray(0, bytesRead);
    };
    const decoder = new TextDecoder(getBOMEncoding(await bytesAt(0)) ?? "utf-8");
    let lines = "";
    for (let sample = 0; sample < samples; sample++) {
      // UTF-16 must be entered at an even byte.
      const piece = withNewlines(decoder.decode(await bytesAt(2 * Math.floor((size * (sample + 0.5)) / samples / 2))));
      lines += piece.slice(piece.indexOf("\n") + 1, piece.lastIndexOf("\n") + 1);
    }
    return lines;
  } finally {
    await file.close();
  }
}

/** Spares the wait for an error that the files' size already shows. A pipe has no size, and is left to the count. */
export async function refuseIfFarTooLarge(paths: string[], options: LogOptions, limit = MAX_EVENTS): Promise<void> {
  const sizes = await Promise.all(paths.map(sizeOf));
  const total = sum(sizes);
  if (total < limit * SHORTEST_ROW_BYTES) return;
  let events = 0;
  for (const [index, path] of paths.entries()) {
    const size = sizes[index] ?? 0;
    const samples = Math.ceil((SAMPLES * size) / total);
    if (size >= 2 * samples * SAMPLE_BYTES && size > 0)
      events += await eventsIn(path, size, samples, options).catch(() => 0);
  }
  if (events < MARGIN * limit) return;
  const about = Number(events.toPrecision(2)).toLocaleString("en-US");
  const name = paths.length > 1 ? `${paths[0]} and the other files have` : `${paths[0]} has`;
  throw new UsageError(
    `Going by size, ${name} about ${about} events, and the limit is ${limit.toLocaleString("en-US")}. Split the log by key or by day.`,
  );
}
