import { once } from "node:events";
import type { Job } from "../commands/job.js";
import type { CommandResults } from "../model/report.js";
import { Checkpoints } from "./checkpoints.js";
import { Interruption, onInterrupt } from "./interrupts.js";
import type { Flags } from "./options.js";

export interface Ending {
  findings: CommandResults;
  /** Why a soak could not be saved as it went, which stopped it. */
  failure?: unknown;
}

/** What the work found by its end, or by an interruption. With `--time`, that is also saved as it goes. */
export async function watching(job: Job, { out, failOn }: Flags, work: Promise<CommandResults>): Promise<Ending> {
  const checkpoints = job.isSoak ? new Checkpoints(job, { out, failOn }) : undefined;
  onInterrupt(() => job.stop());
  try {
    // Interrupted work is not waited for: its trials end when the lab is closed.
    const findings = await Promise.race([once(job.signal, "abort").then(() => undefined), work]);
    if (findings) return { findings };
    const partial = await job.soFar();
    if (!partial) throw new Interruption();
    return { findings: { ...partial, unfinished: "interrupted" }, failure: checkpoints?.failure };
  } finally {
    await checkpoints?.close();
  }
}
