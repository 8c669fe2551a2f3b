import { LATE_MS, msSince, STALL_MS } from "../../../../system/lab-clock.js";
import { BadLine, type LineOf } from "./protocol.js";
import type { RunningProgram } from "./running-program.js";

/** What the program said at `sentAt` or later, on the machine's monotonic clock. */
export interface Pong {
  sentAt: bigint;
  invalid: number[];
}

/** A client whose work waits for the answer, and so minds a smaller delay than the others do. */
interface Asker {
  late(since: bigint): void;
  answered(pong: Pong): void;
}

/** How the lab knows that a program is running: it answers pings, in order. */
export class Pings {
  private readonly open: { sentAt: bigint; asker: Asker | undefined }[] = [];
  /** Grows for as long as the program answers. */
  answers = 0;

  constructor(
    private readonly program: RunningProgram,
    private readonly onStall: (since: bigint) => void,
  ) {}

  send(asker?: Asker): void {
    this.open.push({ sentAt: process.hrtime.bigint(), asker });
    this.program.send({ type: "ping" });
  }

  /** Sees stalls outside the work too. */
  pulse(): void {
    if (this.open.length === 0) this.send();
  }

  answered({ invalid }: LineOf<"pong">): void {
    const ping = this.open.shift();
    if (!ping) throw new BadLine("though every ping had its answer");
    this.answers++;
    this.noteIfLate(ping.sentAt, ping.asker);
    ping.asker?.answered({ sentAt: ping.sentAt, invalid: invalid ?? [] });
  }

  /** For a program that dies, perhaps in a stall that no answer will now tell of. */
  abandon(): void {
    for (const { sentAt, asker } of this.open.splice(0)) this.noteIfLate(sentAt, asker);
  }

  private noteIfLate(sentAt: bigint, asker: Asker | undefined): void {
    const ms = msSince(sentAt);
    if (ms > STALL_MS) this.onStall(sentAt);
    else if (ms > LATE_MS) asker?.late(sentAt);
  }
}
