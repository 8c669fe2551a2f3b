import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Job } from "../commands/job.js";
import { UsageError } from "../model/errors.js";
import type { CommandResults } from "../model/report.js";
import { packagePath } from "../system/paths.js";
import type { Flags } from "./options.js";

/** With nothing new found, this keeps the counts on disk up to date. */
const REFRESH_MS = 60_000;

export interface Checkpoint {
  findings: CommandResults;
  flags: Pick<Flags, "out" | "failOn">;
}

/** In a thread, since a report takes long enough to write that real trials would count it as a stall. */
async function save(checkpoint: Checkpoint): Promise<void> {
  const thread = new Worker(packagePath("dist", "lab", "cli", "checkpoint-thread.js"), { workerData: checkpoint });
  await once(thread, "exit").catch((error) => {
    throw error.name === "UsageError" ? new UsageError(error.message) : error;
  });
}

/** Keeps a soak's report on disk up to date: one save at a time, each of all that there is by then. */
export class Checkpoints {
  /** Why a save failed, which stops the job. */
  failure: unknown;
  private readonly timer = setInterval(() => this.request(), REFRESH_MS);
  private queue = Promise.resolve();
  private isQueued = false;
  private isClosed = false;

  constructor(
    private readonly job: Job,
    private readonly flags: Checkpoint["flags"],
  ) {
    job.on("news", () => this.request());
  }

  private request(): void {
    if (this.isQueued) return;
    this.isQueued = true;
    this.queue = this.queue
      .then(() => this.saveLatest())
      .catch((error) => {
        this.failure ??= error;
        this.job.stop();
      });
  }

  /** After this, nothing more is written. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    await this.queue;
  }

  private async saveLatest(): Promise<void> {
    this.isQueued = false;
    const findings = this.isClosed ? undefined : await this.job.soFar();
    if (!findings || this.isClosed) return;
    // A scenario's plan is a function, which cannot cross to a thread.
    const scenarios = findings.scenarios && JSON.parse(JSON.stringify(findings.scenarios));
    await save({ findings: { ...findings, scenarios, unfinished: "running" }, flags: this.flags });
  }
}
