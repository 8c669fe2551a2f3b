import { refuseUnwritable } from "../../reports/files.js";
import { Job } from "../commands/job.js";
import type { Options } from "../commands/options.js";
import type { CommandResults } from "../model/report.js";
import { Lab } from "../runner/lab.js";
import { conclude, loadReportingEarly } from "./conclude.js";
import type { Flags } from "./options.js";
import { ProgressBar } from "./progress.js";
import { watching } from "./watching.js";

type Commands = typeof import("../commands/commands.js");

/** Runs a command that judges, then saves and prints its report, and sets the exit code. */
export async function judging(
  flags: Flags,
  work: (commands: Commands, lab: Lab, options: Options, job: Job) => Promise<CommandResults>,
): Promise<void> {
  refuseUnwritable(flags.out);
  // The simulator's process starts while the rest of the lab loads.
  const lab = new Lab(flags.workers);
  const job = new Job(flags.time !== undefined);
  const bar = new ProgressBar(job);
  const options = { ...flags, timeMs: flags.time, ttlMs: flags.ttl };
  let closing: Promise<void> | undefined;
  try {
    const commands = await import("../commands/commands.js");
    loadReportingEarly(flags);
    const { findings, failure } = await watching(job, flags, work(commands, lab, options, job));
    bar.stop();
    // The report does not wait for this: whoever sent SIGTERM may soon send SIGKILL.
    closing = lab.close();
    closing.catch(() => {});
    await conclude(findings, flags, failure);
  } finally {
    bar.stop();
    await (closing ?? lab.close());
  }
}
