/** How long the frame is that `unread` begins with, or how long its header is while that is incomplete. It may throw. */
type SizeOf = (unread: Buffer) => number;

/** For a frame that is a prefix ending in four bytes of length, and then that many bytes. */
export const lengthPrefixed =
  (prefixBytes: number, maxBytes: number): SizeOf =>
  (unread) => {
    const length = unread.length < prefixBytes ? 0 : unread.readUInt32BE(prefixBytes - 4);
    if (length > maxBytes) throw new Error(`a message claims ${length} bytes, and ${maxBytes} is the most`);
    return prefixBytes + length;
  };

/** Cuts a stream into frames, however it was chunked, and gives what `read` makes of each. */
export class FrameReader<Message> {
  private chunks: Buffer[] = [];
  private lacking = 0;

  constructor(
    private readonly sizeOf: SizeOf,
    private readonly read: (frame: Buffer) => Message,
  ) {}

  *feed(chunk: Buffer): Generator<Message> {
    this.chunks.push(chunk);
    this.lacking -= chunk.length;
    if (this.lacking > 0) return;
    let unread = Buffer.concat(this.chunks);
    for (;;) {
      const size = this.sizeOf(unread);
      this.lacking = size - unread.length;
      if (this.lacking > 0) return;
      const frame = unread.subarray(0, size);
      unread = unread.subarray(size);
      this.chunks = [unread];
      yield this.read(frame);
    }
  }
}
