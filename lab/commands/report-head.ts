import type { CommandResults } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import type { Budget } from "../search/budget.js";
import { DEFAULT_SEED, type Options } from "./options.js";
import { shardRecord } from "./shard-record.js";

const STAGES = { run: "running", test: "searching", replay: "replaying", margins: "measuring" };
type Name = keyof typeof STAGES;

export const budgetOf = (command: Name, { seed = DEFAULT_SEED, trials, timeMs, progress }: Options): Budget => ({
  seed,
  trials,
  timeMs,
  progress: progress?.(STAGES[command]),
});

/** Lets the watch hear of a command that has not run anything yet. */
export function begin(command: Name, { seed = DEFAULT_SEED, watch }: Options): void {
  watch?.follow(async () => ({ command, seed, results: [] }));
}

/** What a report says beside its results, and the budget that feeds the watch. */
export function frame(
  command: Name,
  locks: LoadedLock[],
  scenarios: Scenario[] | undefined,
  options: Options,
): { head: Omit<CommandResults, "results">; budget: Budget } {
  const { seed = DEFAULT_SEED, shard, watch } = options;
  const head = {
    command,
    seed,
    scenarios,
    shard: shard && shardRecord(shard, locks, scenarios ?? [], options),
    versions: Object.assign({}, ...locks.map(({ packages }) => packages)),
  };
  const budget: Budget = {
    ...budgetOf(command, options),
    shard,
    watch: watch && { ...watch, follow: (soFar) => watch.follow(async () => ({ ...head, results: await soFar() })) },
  };
  budget.watch?.follow(async () => []);
  return { head, budget };
}
