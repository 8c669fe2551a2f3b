/** Cuts a stream into frames. Each is a prefix that ends in four bytes of length, and then that many bytes. */
export class FrameReader {
  private unread = Buffer.alloc(0);

  constructor(
    private readonly prefixBytes: number,
    private readonly maxBytes: number,
  ) {}

  /** Each frame comes with its prefix. */
  *feed(chunk: Buffer): Generator<Buffer> {
    const { prefixBytes, maxBytes } = this;
    this.unread = Buffer.concat([this.unread, chunk]);
    while (this.unread.length >= prefixBytes) {
      const length = this.unread.readUInt32BE(prefixBytes - 4);
      if (length > maxBytes) throw new Error(`a message claims ${length} bytes, and ${maxBytes} is the most`);
      if (this.unread.length < prefixBytes + length) return;
      const frame = this.unread.subarray(0, prefixBytes + length);
      this.unread = this.unread.subarray(frame.length);
      yield frame;
    }
  }
}
