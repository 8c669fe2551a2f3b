import { open } from "node:fs/promises";
import { finished } from "node:stream/promises";
import { createGunzip } from "node:zlib";

export const STANDARD_INPUT = "-";
/** Few large reads are quicker. */
const READ_BYTES = 2 ** 20;
/** Small, as each may unpack to a thousand times its size. */
const PACKED_BYTES = 16 * 1024;

/** What turned out about a file while it was read. */
export interface Packing {
  isGzip: boolean;
  isCutShort: boolean;
}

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

/** A pipeline would drop what it had unpacked when it finds that the file is cut short. */
async function* unpacked(chunks: AsyncIterable<Buffer>, packing: Packing): AsyncGenerator<Buffer> {
  const ready: Buffer[] = [];
  const gunzip = createGunzip({ chunkSize: 4 * PACKED_BYTES }).on("data", (bytes: Buffer) => ready.push(bytes));
  const ended = finished(gunzip);
  ended.catch(() => {});
  try {
    for await (const bytes of chunks) {
      for (let at = 0; at < bytes.length; at += PACKED_BYTES) {
        const piece = bytes.subarray(at, at + PACKED_BYTES);
        await Promise.race([new Promise((done) => gunzip.write(piece, done)), ended]);
        yield* ready.splice(0);
      }
    }
    gunzip.end();
    await ended;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "Z_BUF_ERROR") throw error;
    packing.isCutShort = true;
  } finally {
    gunzip.destroy();
  }
  yield* ready;
}

/** The bytes of a file or of standard input, unpacked if they are gzip. */
export async function* bytesOf(path: string, start: number | undefined, packing: Packing): AsyncGenerator<Buffer> {
  const chunks: AsyncIterableIterator<Buffer> =
    path === STANDARD_INPUT ? process.stdin[Symbol.asyncIterator]() : chunksOf(path, start);
  try {
    const { done, value: first } = await chunks.next();
    if (done) return;
    async function* all(): AsyncGenerator<Buffer> {
      yield first;
      yield* chunks;
    }
    packing.isGzip = first[0] === 0x1f && first[1] === 0x8b;
    yield* packing.isGzip ? unpacked(all(), packing) : all();
  } finally {
    await chunks.return?.();
  }
}
