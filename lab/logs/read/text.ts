import { stat } from "node:fs/promises";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { messageOf, UsageError } from "../../model/errors.js";
import { bytesOf, type Packing, STANDARD_INPUT } from "./bytes.js";

export const MEGABYTE = 2 ** 20;
export const MAX_LINE_LENGTH = 16 * MEGABYTE;
/** A block must be small for its rows to be collected as young garbage. */
export const BLOCK_BYTES = 64 * 1024;

/** Where a CloudWatch export has its rows. */
export const LIST_FIELD = String.raw`"(?:events|logEvents)"\s*:\s*\[`;
/** A line that opens a list of rows, which may all be on that line. */
export const LIST_START = new RegExp(String.raw`^\s*(?:\[\s*(?:\{\s*(?:"|$)|\]?$)|\{\s*${LIST_FIELD})`);

/** A file that is being read. It is read once, so it may be a pipe. */
export interface Text {
  path: string;
  /** Its first block, to tell its format by. */
  head: string;
  /** All of it, in blocks of whole lines. Only the last line, and the pieces of a long list, lack their `\n`. */
  blocks: AsyncIterable<string>;
  /** Above 0 where `blocks` are only the rest of it, below the head. */
  linesBefore: number;
  /** In bytes, and 0 unless it can be opened again and entered anywhere. */
  size: number;
  packing: Packing;
  close(): void;
}

export function newlinesIn(text: string): number {
  let total = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) total++;
  return total;
}

export const withNewlines = (text: string): string => (text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);

async function* decoded(path: string, chunks: AsyncIterable<Buffer>, packing: Packing): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of chunks) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? "utf-8");
      for (let at = 0; at < bytes.length; at += BLOCK_BYTES)
        yield decoder.decode(bytes.subarray(at, at + BLOCK_BYTES), { stream: true });
    }
  } catch (error) {
    if (packing.isGzip) throw new UsageError(`${path} is damaged gzip: ${messageOf(error)}. Give a whole copy.`);
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}. Give the path of a log file.`);
  }
}

async function* wholeLines(path: string, pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = "";
  let isInList = false;
  for await (const piece of pieces) {
    // A `\r` at the very end may be half of a `\r\n`.
    const end = 1 + Math.max(piece.lastIndexOf("\n"), piece.includes("\r") ? piece.slice(0, -1).lastIndexOf("\r") : -1);
    if (end > 0) yield withNewlines(rest + piece.slice(0, end));
    rest = end > 0 ? piece.slice(end) : rest + piece;
    if (end > 0) isInList = false;
    else if (rest.length < 4 * BLOCK_BYTES) isInList ||= rest.length > BLOCK_BYTES && LIST_START.test(rest);
    if (isInList && !rest.endsWith("\r")) {
      yield rest;
      rest = "";
    }
    if (rest.length > MAX_LINE_LENGTH)
      throw new UsageError(`${path} has a line of over ${MAX_LINE_LENGTH / MEGABYTE} MB. Write one event a line.`);
  }
  if (rest) yield withNewlines(rest);
}

/** 0 for a pipe. What is wrong with a file is for its reading to say. */
export const sizeOf = (path: string): Promise<number> =>
  stat(path).then(
    (file) => (file.isFile() && path !== STANDARD_INPUT ? file.size : 0),
    () => 0,
  );

export async function openText(given: string, start?: number): Promise<Text> {
  const path = given === STANDARD_INPUT ? "stdin" : given;
  const packing = { isGzip: false, isCutShort: false };
  const chunks = bytesOf(given, start, packing);
  const rest = wholeLines(path, decoded(path, chunks, packing));
  let head = "";
  while (head.length < BLOCK_BYTES / 2) {
    const next = await rest.next();
    if (next.done) break;
    head += next.value;
  }
  async function* blocks(): AsyncGenerator<string> {
    yield head;
    yield* rest;
  }
  const size = packing.isGzip ? 0 : await sizeOf(given);
  const close = (): void => void chunks.return(undefined).catch(() => {});
  return { path, head, blocks: blocks(), linesBefore: 0, size, packing, close };
}

/** For the formats that are not read as a stream. */
export async function wholeText({ path, blocks }: Text, maxMegabytes: number): Promise<string> {
  let text = "";
  for await (const block of blocks) {
    if (text.length + block.length > maxMegabytes * MEGABYTE)
      throw new UsageError(
        `${path} is over ${maxMegabytes} MB, the limit for its format. Give it as JSON Lines or CSV.`,
      );
    text += block;
  }
  return text;
}
