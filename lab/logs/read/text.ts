import { open, stat } from "node:fs/promises";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { messageOf, UsageError } from "../../model/errors.js";

export const MEGABYTE = 2 ** 20;
export const MAX_LINE_LENGTH = 16 * MEGABYTE;
/** Few large reads are quicker, but a block must be small for its rows to be collected as young garbage. */
const READ_BYTES = MEGABYTE;
export const BLOCK_BYTES = 64 * 1024;

/** A file that is being read. It is read once, so it may be a pipe. */
export interface Text {
  path: string;
  /** Its first block, to tell its format by. */
  head: string;
  /** All of it, in blocks of whole lines that each end in `\n`. */
  blocks: AsyncIterable<string>;
  /** Above 0 where `blocks` are only the rest of it, below the head. */
  linesBefore: number;
  close(): void;
}

export function newlinesIn(text: string): number {
  let total = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) total++;
  return total;
}

export const withNewlines = (text: string): string => (text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);

/** Each is overwritten by the next, as fresh memory costs more than the reading. `start` is for a file that can seek. */
async function* chunksOf(path: string, start: number | undefined): AsyncGenerator<Buffer> {
  const file = await open(path);
  try {
    const buffer = Buffer.alloc(READ_BYTES);
    for (let total = 0; ; ) {
      const { bytesRead } = await file.read({ buffer, position: start === undefined ? null : start + total });
      if (bytesRead === 0) return;
      total += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

async function* decoded(path: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of chunks) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? "utf-8");
      for (let at = 0; at < bytes.length; at += BLOCK_BYTES)
        yield decoder.decode(bytes.subarray(at, at + BLOCK_BYTES), { stream: true });
    }
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}. Give the path of a log file.`);
  }
}

async function* wholeLines(path: string, pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = "";
  for await (const piece of pieces) {
    // A `\r` at the very end may be half of a `\r\n`.
    const end = 1 + Math.max(piece.lastIndexOf("\n"), piece.includes("\r") ? piece.slice(0, -1).lastIndexOf("\r") : -1);
    if (end > 0) yield withNewlines(rest + piece.slice(0, end));
    rest = end > 0 ? piece.slice(end) : rest + piece;
    if (rest.length > MAX_LINE_LENGTH)
      throw new UsageError(`${path} has a line of over ${MAX_LINE_LENGTH / MEGABYTE} MB. Write one event a line.`);
  }
  if (rest) yield withNewlines(`${rest}\n`);
}

/** 0 for a pipe. What is wrong with a file is for its reading to say. */
export const sizeOf = (path: string): Promise<number> =>
  stat(path).then(
    (file) => (file.isFile() ? file.size : 0),
    () => 0,
  );

export async function openText(path: string, start?: number): Promise<Text> {
  const chunks = chunksOf(path, start);
  const rest = wholeLines(path, decoded(path, chunks));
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
  return { path, head, blocks: blocks(), linesBefore: 0, close: () => void chunks.return(undefined).catch(() => {}) };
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
