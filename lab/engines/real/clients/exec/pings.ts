import { LATE_MS, type LabClock, STALL_MS } from "../../../../system/lab-clock.js";
import type { Pauses, TimeRange } from "../pauses.js";
import { BadLine, type LineOf } from "./protocol.js";
import type { RunningProgram } from "./running-program.js";

const PULSE_MS = 50;

/** What the program said at `time` or later, while it ran. */
export interface Pong {
  time: number;
  invalid: number[];
}

interface Ping {
  time: number;
  lateMs: number;
  resolve(answer: Pong): void;
}

/** How the lab knows that a program is running: it answers pings, in order. */
export class Pings {
  private readonly open: Ping[] = [];
  /** Grows for as long as the program answers. */
  answers = 0;

  constructor(
    private readonly program: RunningProgram,
    private readonly clock: LabClock,
    private readonly pauses: Pauses,
    private readonly onLate: (span: TimeRange) => void,
  ) {}

  /** Never resolves while the program is paused or once it is dead. An answer from before a pause is not taken. */
  async heard(): Promise<Pong> {
    await this.pauses.over();
    const answer = await this.ping(LATE_MS);
    return this.pauses.anySince(answer.time) ? this.heard() : answer;
  }

  answered({ invalid }: LineOf<"pong">): void {
    const ping = this.open.shift();
    if (!ping) throw new BadLine("though every ping had its answer");
    this.answers++;
    this.noteIfLate(ping);
    ping.resolve({ time: ping.time, invalid: invalid ?? [] });
  }

  /** For a program that dies, perhaps in a stall that no answer will now tell of. */
  abandon(): void {
    for (const ping of this.open.splice(0)) this.noteIfLate(ping);
  }

  /** Sees stalls outside the work too. */
  pulse(): void {
    if (!this.program.alive) return;
    if (this.open.length === 0) void this.ping(STALL_MS);
    this.clock.after(PULSE_MS, () => this.pulse());
  }

  private noteIfLate({ time, lateMs }: Ping): void {
    const ms = this.clock.now() - time;
    // The stall had begun by the time of the ping, so what the program said on waking is no claim.
    if (ms > lateMs) this.onLate({ time: time - 1, ms: ms + 1 });
  }

  private ping(lateMs: number): Promise<Pong> {
    return new Promise((resolve) => {
      this.open.push({ time: this.clock.now(), lateMs, resolve });
      this.program.send({ type: "ping" });
    });
  }
}
