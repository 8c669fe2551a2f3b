/** The POSIX `rand48` generator behind Redis's `math.random`. Each server starts it from the same state. */
export class Rand48 {
  private state = 0x1234abcd330en;

  seed(value: number): void {
    this.state = (BigInt(value >>> 0) << 16n) | 0x330en;
  }

  /** At least 0 and less than 1. */
  next(): number {
    const largest = 2 ** 31 - 1;
    this.state = BigInt.asUintN(48, this.state * 0x5deece66dn + 0xbn);
    return (Number(this.state >> 17n) % largest) / largest;
  }
}
