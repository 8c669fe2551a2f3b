export interface TimeRange {
  time: number;
  ms: number;
}

/** When the plan had one client stopped. */
export class Pauses {
  private readonly pauses: { from: number; to: number }[] = [];
  private readonly waiting: (() => void)[] = [];

  get isPaused(): boolean {
    return this.pauses.at(-1)?.to === Infinity;
  }

  begin(time: number): void {
    this.pauses.push({ from: time, to: Infinity });
  }

  end(time: number): void {
    const last = this.pauses.at(-1);
    if (last) last.to = Math.min(last.to, time);
    for (const resume of this.waiting.splice(0)) resume();
  }

  /** Resolves at once, unless the client is paused. */
  async over(): Promise<void> {
    while (this.isPaused) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  anySince(time: number): boolean {
    return (this.pauses.at(-1)?.to ?? -Infinity) > time;
  }

  /** The parts of a span that no pause explains. */
  outside({ time, ms }: TimeRange): TimeRange[] {
    const end = time + ms;
    const parts: TimeRange[] = [];
    let start = time;
    for (const { from, to } of this.pauses) {
      parts.push({ time: start, ms: Math.min(from, end) - start });
      start = Math.max(start, to);
    }
    return [...parts, { time: start, ms: end - start }].filter((part) => part.ms > 0);
  }
}
