import { Presets, SingleBar } from "cli-progress";
import type { Job } from "../commands/job.js";
import { count } from "../model/words.js";

/** Quick work shows no bar. */
const QUIET_MS = 500;

/** A log keeps every line, so the gaps between them double from the first to the longest. */
const FIRST_LINE_MS = 10_000;
const LONGEST_GAP_MS = 120_000;

/** On standard error: a bar if that is a terminal, and otherwise a line now and then. */
export class ProgressBar {
  private readonly bar = new SingleBar(
    { format: "{stage} {bar} {percentage}% | {eta_formatted} left", clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  private readonly createdAt = performance.now();
  private stage: string | undefined;
  private latest: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(job: Job) {
    if (!process.stderr.isTTY) this.logAfter(FIRST_LINE_MS);
    job.on("progress", (stage, share) => {
      this.latest =
        share < 1 ? `Still ${stage}, and ${Math.floor(100 * share)}% done` : `Done ${stage}, and still finishing up`;
      if (this.isStopped || performance.now() - this.createdAt < QUIET_MS) return;
      if (this.stage !== stage) {
        this.bar.stop();
        this.bar.start(1, share, { stage });
      }
      this.stage = stage;
      this.bar.update(share);
    });
  }

  /** For good: interrupted work may still tell of its progress. */
  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    this.bar.stop();
  }

  /** By a timer, since shrinking tells of no progress and can take minutes. */
  private logAfter(gapMs: number): void {
    this.timer = setTimeout(() => {
      const seconds = Math.round((performance.now() - this.createdAt) / 1000);
      if (this.latest) console.error(`${this.latest} after ${count(seconds, "second")}.`);
      this.logAfter(Math.min(2 * gapMs, LONGEST_GAP_MS));
    }, gapMs).unref();
  }
}
