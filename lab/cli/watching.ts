import { once } from "node:events";
import type { CommandResults } from "../model/report.js";
import type { Watch } from "../search/budget.js";
import { Checkpoints } from "./checkpoints.js";
import { Interruption, onInterrupt } from "./interrupts.js";
import type { Flags } from "./options.js";

export interface Ending {
  findings: CommandResults;
  /** Why a soak could not be saved as it went, which stopped it. */
  failure?: unknown;
}

/** What the work found by its end, or by an interruption. With `--time`, that is also saved as it goes. */
export async function watching(
  { time, out, failOn }: Flags,
  work: (watch: Watch<CommandResults>) => Promise<CommandResults>,
): Promise<Ending> {
  const stopper = new AbortController();
  const { signal } = stopper;
  let soFar = async (): Promise<CommandResults | undefined> => undefined;
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
    stopper.abort();
  };
  const checkpoints = time === undefined ? undefined : new Checkpoints(() => soFar(), { out, failOn }, fail);
  onInterrupt(() => stopper.abort());
  const watch: Watch<CommandResults> = {
    signal,
    follow(latest) {
      if (!signal.aborted) soFar = latest;
    },
    found: checkpoints && (() => checkpoints.request()),
  };
  try {
    // Interrupted work is not waited for: its trials end when the lab is closed.
    const findings = await Promise.race([once(signal, "abort").then(() => undefined), work(watch)]);
    if (findings) return { findings };
    const partial = await soFar();
    if (!partial) throw new Interruption();
    return { findings: { ...partial, unfinished: "interrupted" }, failure };
  } finally {
    await checkpoints?.close();
  }
}
