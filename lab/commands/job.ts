import { EventEmitter } from "node:events";
import type { CommandResults, Result } from "../model/report.js";
import type { ProgressEvents, TrialSeries } from "../search/budget.js";

/** What a report says beside its results. */
export type ReportHead = Omit<CommandResults, "results">;

/** One command while it runs. Whoever started it can listen to it, stop it, and ask what it has so far. */
export class Job extends EventEmitter<ProgressEvents> {
  /** Without it, a part of the work makes no report. */
  head: ReportHead | undefined;
  private series: TrialSeries | undefined;
  private results: Result[] | undefined;
  private readonly stopper = new AbortController();
  readonly signal: AbortSignal = this.stopper.signal;

  constructor(readonly isSoak = false) {
    super();
  }

  stop(): void {
    this.stopper.abort();
  }

  async run(series: TrialSeries): Promise<Result[]> {
    this.signal.throwIfAborted();
    this.series = series;
    this.results = await series.run();
    return this.results;
  }

  async soFar(): Promise<CommandResults | undefined> {
    // A copy, since confirming goes on marking the findings.
    return (
      this.head && { ...this.head, results: structuredClone(this.results) ?? (await this.series?.soFar?.()) ?? [] }
    );
  }
}
