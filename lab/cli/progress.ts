import { Presets, SingleBar } from "cli-progress";
import type { Job } from "../commands/job.js";

/** Quick work shows no bar. */
const QUIET_MS = 500;

/** On standard error, and only when that is a terminal. */
export class ProgressBar {
  private readonly bar = new SingleBar(
    { format: "{stage} {bar} {percentage}% | {eta_formatted} left", clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  private readonly createdAt = performance.now();
  private stage: string | undefined;
  private isStopped = false;

  constructor(job: Job) {
    job.on("progress", (stage, share) => {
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
    this.bar.stop();
  }
}
